---
all:
  vars:
    ansible_ssh_common_args: -F {{ (inventory_dir ~ '/../../../.lab/' ~ inventory_hostname ~ '.ssh') | quote }}
    paddock_batches: [100%]
    # Both hosts work at once. Two servers that each spin on every core slow each other a hundredfold.
    local_llm_threads: 1
    local_embedding_threads: 1
    local_rerank_threads: 1
    local_speech_to_text_threads: 1
    # Its BLAS library has threads of its own.
    local_speech_to_text_env: {OMP_NUM_THREADS: 1, OPENBLAS_NUM_THREADS: 1}
    # Piper would otherwise say a text differently each time, and now and then the small Whisper would mishear it.
    local_text_to_speech_extra_args: [--noise-scale, "0", --noise-w-scale, "0"]
  hosts:
    # Reached as the owner, who has sudo and a home directory with a space in it.
    debian12:
      lab_release: "12"
      ansible_user: ai
      paddock_user: ""
    # Reached as root, for an account that does not exist yet.
    debian13:
      lab_release: "13"
      ansible_user: root
