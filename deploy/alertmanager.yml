# Alerts are grouped here and shown in Grafana. Add email_configs, slack_configs or the like to a receiver to be told.
route:
  receiver: operators
  group_by: [alertname]
  routes:
    - receiver: reviewers
      matchers: [severity = review]
      group_by: [alertname, kind]
      repeat_interval: 24h

receivers:
  - name: operators
  - name: reviewers
