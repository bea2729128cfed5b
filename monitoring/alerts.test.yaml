# promtool test rules monitoring/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a restart of a broker is quiet, and a lasting loss is not
    interval: 1m
    input_series:
      - {series: 'rookery_under_replicated_partitions{job="rookery", instance="a"}', values: "0 5x3 0x5 5x20"}
      - {series: 'rookery_controller_active{job="rookery", instance="a"}', values: "1x30"}
      - {series: 'rookery_controller_active{job="rookery", instance="b"}', values: "0x30"}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{alertname="RookeryUnderReplicated"}', value: 1}]
  - name: an issuer that stays away is reported, and a short outage is not
    interval: 1m
    input_series:
      - {series: 'rookery_oauth_fetch_failures_total{job="rookery", instance="a"}', values: "0 0 9 9x20"}
      - {series: 'rookery_oauth_fetch_failures_total{job="rookery", instance="b"}', values: "0+6x20"}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="RookeryOAuthIssuerUnreachable", alertstate="firing"})
        eval_time: 8m
        exp_samples: [{labels: '{instance="b"}', value: 1}]
  - name: lag that grows is reported, and lag that shrinks is not
    interval: 1m
    input_series:
      - {series: 'rookery_group_lag_records{job="rookery", group="stuck", topic="t", partition="0"}', values: "20000+1000x30"}
      - {series: 'rookery_group_lag_records{job="rookery", group="catching-up", topic="t", partition="0"}', values: "90000-1000x30"}
    promql_expr_test:
      - expr: count by (alertname, group) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{alertname="RookeryGroupFallingBehind", group="stuck"}', value: 1}]
  - name: a log that is set aside is reported, unless it soon comes back
    interval: 1m
    input_series:
      - {series: 'rookery_stray_logs{job="rookery", instance="a"}', values: "0 3x2 0x30"}
      - {series: 'rookery_stray_logs{job="rookery", instance="b"}', values: "0 1x30"}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="RookeryStrayLogs", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{instance="b"}', value: 1}]
  - name: a broker that stays impaired or relapses is reported, and one that recovers is not
    interval: 1m
    input_series:
      - {series: 'rookery_broker_impaired{job="a", instance="stays"}', values: "0 1x20"}
      - {series: 'rookery_broker_impaired{job="a", instance="recovers"}', values: "0 1 1 0x20"}
      - {series: 'rookery_broker_impaired{job="a", instance="relapses"}', values: "0 1 0 1 0 1 0x20"}
    promql_expr_test:
      - expr: count by (instance, alertname) (ALERTS{alertname=~"RookeryBroker(Impaired|Relapses)", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{instance="stays", alertname="RookeryBrokerImpaired"}', value: 1}
          - {labels: '{instance="relapses", alertname="RookeryBrokerRelapses"}', value: 1}
  - name: a rebuild that is held back is reported, and a pause only after a day
    interval: 1m
    input_series:
      - {series: 'rookery_rebuild_held_back_partitions{job="full", instance="a"}', values: "3x1500"}
      - {series: 'rookery_healing_paused{job="full", instance="a"}', values: "0x1500"}
      - {series: 'rookery_rebuild_held_back_partitions{job="paused", instance="a"}', values: "3x1500"}
      - {series: 'rookery_healing_paused{job="paused", instance="a"}', values: "1x1500"}
    promql_expr_test:
      - expr: count by (job, alertname) (ALERTS{alertname=~"RookeryRebuildHeldBack|RookeryHealingPaused", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{job="full", alertname="RookeryRebuildHeldBack"}', value: 1}]
      - expr: count by (job) (ALERTS{alertname="RookeryHealingPaused", alertstate="firing"})
        eval_time: 1450m
        exp_samples: [{labels: '{job="paused"}', value: 1}]
  - name: a broker that balancing cannot relieve is reported after an hour
    interval: 1m
    input_series:
      - {series: 'rookery_balance_overloaded_brokers{job="lasting", instance="a"}', values: "1x90"}
      - {series: 'rookery_balance_overloaded_brokers{job="passing", instance="a"}', values: "1x40 0x50"}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="RookeryBrokerOverloaded", alertstate="firing"})
        eval_time: 70m
        exp_samples: [{labels: '{job="lasting"}', value: 1}]
  - name: a long rebuild is reported only if no partition finishes
    interval: 1m
    input_series:
      - {series: 'rookery_rebuilding_partitions{job="stuck", instance="a"}', values: "2x400"}
      - {series: 'rookery_rebuilt_partitions_total{job="stuck", instance="a"}', values: "5x400"}
      - {series: 'rookery_rebuilding_partitions{job="busy", instance="a"}', values: "2x400"}
      - {series: 'rookery_rebuilt_partitions_total{job="busy", instance="a"}', values: "0+1x400"}
    promql_expr_test:
      - expr: count by (job) (ALERTS{alertname="RookeryRebuildSlow", alertstate="firing"})
        eval_time: 390m
        exp_samples: [{labels: '{job="stuck"}', value: 1}]
  - name: a full disk is reported at once, until it has room again
    interval: 1m
    input_series:
      - {series: 'rookery_log_directory_full{job="rookery", instance="a", directory="/a"}', values: "1 1 0 0"}
      - {series: 'rookery_log_directory_full{job="rookery", instance="a", directory="/b"}', values: "0 0 1 1"}
    promql_expr_test:
      - expr: count by (directory) (ALERTS{alertname="RookeryLogDirectoryFull", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{directory="/b"}', value: 1}]
  - name: a broker that has failed as the controller is reported for a while
    interval: 1m
    input_series:
      - {series: 'rookery_controller_faults_total{job="rookery", instance="a"}', values: "0 1x10"}
      - {series: 'rookery_controller_faults_total{job="rookery", instance="b"}', values: "0x8 1x2"}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="RookeryControllerFailing", alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{instance="b"}', value: 1}]
  - name: dead letters that are being written are quiet, and stuck ones and removed records are not
    interval: 1m
    input_series:
      - {series: 'rookery_share_dead_letters_waiting{job="a", instance="busy", group="g"}', values: "3x10"}
      - {series: 'rookery_share_dead_letter_failures_total{job="a", instance="busy"}', values: "2x10"}
      - {series: 'rookery_share_records_removed_total{job="a", instance="busy", group="g"}', values: "0x10"}
      - {series: 'rookery_share_dead_letters_waiting{job="a", instance="stuck", group="g"}', values: "3x10"}
      - {series: 'rookery_share_dead_letter_failures_total{job="a", instance="stuck"}', values: "0+12x10"}
      - {series: 'rookery_share_records_removed_total{job="a", instance="late", group="g"}', values: "0x5 40x4"}
      - {series: 'rookery_share_records_removed_total{job="a", instance="new", group="g"}', values: "_x5 40x4"}
    promql_expr_test:
      - expr: count by (instance, alertname) (ALERTS{alertname=~"Rookery(DeadLettersWait|ShareRecordsRemoved)", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="stuck", alertname="RookeryDeadLettersWait"}', value: 1}
          - {labels: '{instance="late", alertname="RookeryShareRecordsRemoved"}', value: 1}
          - {labels: '{instance="new", alertname="RookeryShareRecordsRemoved"}', value: 1}
  - name: damage that is mended is quiet, unless it recurs
    interval: 1m
    input_series:
      - {series: 'rookery_damaged_ranges{job="a", instance="mended"}', values: "0 1 0x20"}
      - {series: 'rookery_damaged_ranges_without_copy{job="a", instance="mended"}', values: "0x22"}
      - {series: 'rookery_damage_found_total{job="a", instance="mended"}', values: "0 1x21"}
      - {series: 'rookery_damaged_ranges{job="a", instance="waits"}', values: "0 1x21"}
      - {series: 'rookery_damaged_ranges_without_copy{job="a", instance="waits"}', values: "0x22"}
      - {series: 'rookery_damaged_ranges{job="a", instance="lost"}', values: "0 1x21"}
      - {series: 'rookery_damaged_ranges_without_copy{job="a", instance="lost"}', values: "0 1x21"}
      - {series: 'rookery_damage_found_total{job="a", instance="recurs"}', values: "0 1 2 3 4x18"}
    promql_expr_test:
      - expr: count by (instance, alertname) (ALERTS{alertname=~"Rookery(Damage.*|RecordsWithoutGoodCopy)", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{instance="waits", alertname="RookeryDamageNotMended"}', value: 1}
          - {labels: '{instance="lost", alertname="RookeryRecordsWithoutGoodCopy"}', value: 1}
          - {labels: '{instance="recurs", alertname="RookeryDamageRecurs"}', value: 1}
  - name: a route is reported once, and not for a failover or a burst
    interval: 1m
    input_series:
      - {series: 'rookery_route_held_up_partitions{job="a", instance="a", topic="t", route="stuck"}', values: "1x10"}
      - {series: 'rookery_route_overdue_seconds{job="a", instance="a", topic="t", route="stuck"}', values: "100+60x10"}
      - {series: 'rookery_route_held_up_partitions{job="a", instance="a", topic="t", route="slow"}', values: "0x10"}
      - {series: 'rookery_route_overdue_seconds{job="a", instance="a", topic="t", route="slow"}', values: "100x10"}
      - {series: 'rookery_route_held_up_partitions{job="a", instance="a", topic="t", route="well"}', values: "0x8 1 1"}
      - {series: 'rookery_route_overdue_seconds{job="a", instance="a", topic="t", route="well"}', values: "0x5 90 90 0x2"}
    promql_expr_test:
      - expr: count by (route, alertname) (ALERTS{alertname=~"RookeryRoute.*", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{route="stuck", alertname="RookeryRouteHeldUp"}', value: 1}
          - {labels: '{route="slow", alertname="RookeryRouteLate"}', value: 1}
  - name: missed records are reported once for a group and topic
    interval: 1m
    input_series:
      - {series: 'rookery_missed_records{job="a", instance="a", topic="t", group="g", cause="skipped"}', values: "_ 4x3"}
      - {series: 'rookery_missed_records{job="a", instance="b", topic="t", group="g", cause="removed"}', values: "_ _ 9x2"}
    promql_expr_test:
      - expr: count by (group) (ALERTS{alertname="RookeryGroupMissedRecords", alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - {labels: '{group="g"}', value: 1}
  - name: remote storage is reported when it stays behind or down, and not for a busy topic or one failure
    interval: 1m
    input_series:
      - {series: 'rookery_remote_upload_lag_seconds{job="a", instance="a", topic="stuck"}', values: "0+60x20"}
      - {series: 'rookery_remote_upload_lag_seconds{job="a", instance="a", topic="busy"}', values: "30x20"}
      - {series: 'rookery_remote_troubles{job="a", instance="down"}', values: "1x20"}
      - {series: 'rookery_remote_troubles{job="a", instance="well"}', values: "0x18 1 1"}
    promql_expr_test:
      - expr: count by (topic, instance, alertname) (ALERTS{alertname=~"Rookery(Uploads|Remote).*", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{topic="stuck", alertname="RookeryUploadsBehind"}', value: 1}
          - {labels: '{instance="down", alertname="RookeryRemoteStorageFailing"}', value: 1}
