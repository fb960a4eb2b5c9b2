---
service_roles: "{{ paddock_services }}"
service_complete: true

paddock_services: []
paddock_user: ""
paddock_models_dir: /data/public/machine-learning
paddock_download_env: {}
paddock_hub_url: https://huggingface.co
paddock_github_url: https://github.com
paddock_github_api_url: https://api.github.com
paddock_conda_channel: conda-forge
paddock_llama_flavours: {}
paddock_reserve_mb: auto
paddock_gpu_reserve_mb: 1024
paddock_gpu_memory_mb: {}
paddock_apis: {}
paddock_egress_proxy: ""
paddock_allowed_hosts: []
paddock_allowed_origins: []
paddock_replan: false
paddock_uninstall: []
paddock_purge: []
