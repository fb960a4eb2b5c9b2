---
paddock_services: [nanobot, hermes, monitoring]
