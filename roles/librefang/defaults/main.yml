---
librefang_state: started
librefang_version: "2026.10.16"
librefang_binary: ""
librefang_port: 4545
librefang_env: {}
librefang_secrets: {}
librefang_extra_args: []
librefang_profile: relaxed
librefang_network: internet
librefang_max_tokens: 8192
librefang_tools: [shell_exec, file_*, memory_*, cron_*, web_fetch, web_search, media_transcribe, text_to_speech]
librefang_config: {}
librefang_private_mounts: []
librefang_extra_mounts: []
librefang_allowed_domains: []
librefang_apis: []
librefang_limits: {}
librefang_timeout: 900
librefang_peers: []
librefang_signal_account: ""
librefang_signal_senders: []
librefang_signal_note_to_self: true
librefang_signal_shared: false
