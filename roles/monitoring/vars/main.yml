---
__monitoring_service:
  name: monitoring
  summary: Prometheus, with alerts
  refusals:
    - when: "{{ 'WEBHOOK_URL' in monitoring_secrets and monitoring_network == 'none' }}"
      message: monitoring_network is none, so no alert would reach the webhook. Set it to internet or allowlist.
    - when: "{{ monitoring_rules is string or monitoring_rules is mapping or monitoring_rules is not iterable }}"
      message: "monitoring_rules must be a list. Write it like this: [{alert: Name, expr: up == 0}]"
  program:
    source: conda-forge
    version: "{{ monitoring_version }}"
    executable: bin/prometheus
    requirements: ["prometheus =={{ monitoring_version }}"]
    disk_mb: 500
  processes:
    - - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=data
      - --storage.tsdb.retention.time={{ monitoring_retention_days }}d
      - --web.listen-address=127.0.0.1:{{ monitoring_port }}
  adapters:
    - [alerts, "{{ monitoring_port }}", {$if: signal.senders, $then: {$join: {$ref: signal.senders}, with: ","}}]
  ports:
    web: {number: "{{ monitoring_port }}", variable: monitoring_port, health: /-/ready}
  needs:
    metrics: {role: monitoring}
  signal: {dialect: none}
  config:
    path: /etc/prometheus/prometheus.yml
    content:
      global:
        scrape_interval: "{{ monitoring_interval_seconds }}s"
        scrape_timeout: "{{ monitoring_interval_seconds }}s"
        evaluation_interval: "{{ monitoring_interval_seconds }}s"
      rule_files: [paddock.yml, own.yml]
      # The switchboard picks the host by this parameter, and holds the certificate.
      scrape_configs:
        - job_name: paddock
          static_configs:
            - $each: metrics.hosts
              $as:
                targets: [{$join: ["127.0.0.1:", {$ref: metrics.port}]}]
                labels: {instance: {$ref: item}, __param_host: {$ref: item}}
  seeds:
    - path: /etc/prometheus/paddock.yml
      content: "{{ lookup('ansible.builtin.file', role_path ~ '/files/rules.yml') }}"
    - path: /etc/prometheus/own.yml
      content: "{{ {'groups': [{'name': 'own', 'rules': monitoring_rules}]} | to_json }}"
  doors:
    - {port: web, what: Prometheus, login: It has no login.}
  memory_mb: 300
