apiVersion: 1
providers:
  - name: Truestride
    folder: Truestride
    type: file
    options: { path: /etc/grafana/dashboards }
