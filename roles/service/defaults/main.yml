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
paddock_pool: ""
paddock_pool_address: ""
paddock_pool_port: 50443
paddock_drain_seconds: 600
paddock_batches: [1, "25%"]
paddock_offline: false
paddock_cache_dir: ""
paddock_keep_releases: 3
paddock_watchdog: true
paddock_watchdog_seconds: 90
paddock_backup_repository: ""
paddock_backup_password: ""
paddock_backup_env: {}
paddock_backup_schedule: ""
paddock_backup_keep: {daily: 7, weekly: 4, monthly: 6}
paddock_backup_private: false
paddock_rollback: []
paddock_rollback_keep_data: false
paddock_restore: []
paddock_restore_from: ""
paddock_restore_snapshot: ""
