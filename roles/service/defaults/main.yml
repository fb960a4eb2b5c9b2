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
paddock_uninstall: []
paddock_purge: []
