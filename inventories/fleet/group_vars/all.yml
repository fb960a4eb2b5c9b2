---
paddock_user: ai
# Every host with this name may use the inference services of the others.
paddock_pool: main
