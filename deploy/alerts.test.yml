rule_files: [alerts.yml]
tests:
  - name: old ready work pages, unless it is paused
    interval: 1m
    input_series:
      - {series: 'reknock_oldest_ready_age_seconds{queue="emails"}', values: 0+60x20}
      - {series: 'reknock_paused{queue="emails"}', values: 0x20}
      - {series: 'reknock_oldest_ready_age_seconds{queue="held"}', values: 0+60x20}
      - {series: 'reknock_paused{queue="held"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: ReknockReadyWorkIsOld}
      - eval_time: 15m
        alertname: ReknockReadyWorkIsOld
        exp_alerts:
          - exp_labels: {severity: page, queue: emails}
            exp_annotations: {summary: Work that is due in emails is not being taken.}

  - name: deaths warn, and successes do not
    interval: 1m
    input_series:
      - {series: 'reknock_endings_total{subscriber="crm", reason="rejected"}', values: 0 0 0 3 3 3}
      - {series: 'reknock_endings_total{subscriber="crm", reason="succeeded"}', values: 0+10x5}
    alert_rule_test:
      - {eval_time: 2m, alertname: ReknockDeliveriesDying}
      - eval_time: 5m
        alertname: ReknockDeliveriesDying
        exp_alerts:
          - exp_labels: {severity: warning, subscriber: crm, reason: rejected}
            exp_annotations: {summary: "Deliveries in crm are dying: rejected."}
