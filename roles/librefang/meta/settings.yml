---
summary: Run the LibreFang assistant on the local services
page: assistants/librefang.md
groups: [service, assistant, signal]
example:
  after: [local_llm]
  vars:
    librefang_private_mounts: [diary]
options:
  version: {description: The version of librefang on PyPI., default: "2026.10.16"}
  port: {description: "The port of the API and the dashboard, on 127.0.0.1.", default: 4545}
  secrets: {description: "Like librefang_env, but never shown. LIBREFANG_API_KEY here replaces the generated one."}
  extra_args: {description: More arguments for `librefang start`.}
  max_tokens: {description: The most tokens in one reply of the agent called main., type: int, default: 8192}
  tools:
    description: Its built-in tools. Each one lengthens its prompt.
    type: list
    elements: str
    default: [shell_exec, file_*, memory_*, cron_*, web_fetch, web_search, media_transcribe, text_to_speech]
