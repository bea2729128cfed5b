# Alert rules for Prometheus. They expect the brokers in a job named rookery, or a name that starts so, one job a cluster.
groups:
  - name: rookery
    rules:
      - alert: RookeryBrokerDown
        expr: up{job=~"rookery.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not serve its metrics."
          description: "The broker is down, starting or stopping. Read its log."
      - alert: RookeryNoSingleController
        expr: sum by (job) (rookery_controller_active) != 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The cluster has {{ $value }} controllers."
          description: "Without one, no leader is replaced. Check ZooKeeper."
      - alert: RookeryOAuthIssuerUnreachable
        expr: increase(rookery_oauth_fetch_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot get keys or a token from the OAuth issuer."
          description: "Logins with known keys go on. New keys do not work, and brokers that use OAuth lose each other when their tokens expire. The broker's log has the reason."
      - alert: RookeryControllerFailing
        expr: increase(rookery_controller_faults_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has failed as the controller."
          description: "Its log and 'rookery health' say why. ZooKeeper may deny its writes."
      - alert: RookeryOfflinePartitions
        expr: sum by (job) (rookery_offline_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions have no leader."
          description: "Start a broker that was in their ISR."
      - alert: RookeryUnderMinIsr
        expr: sum by (job) (rookery_under_min_isr_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions refuse writes with acks=all."
          description: "Bring their other replicas back."
      - alert: RookeryUnderReplicated
        expr: sum by (job) (rookery_under_replicated_partitions) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions have a replica out of sync."
          description: "The console shows which broker is missing from their ISR."
      - alert: RookeryBrokerImpaired
        expr: rookery_broker_impaired > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is slow or cut off, and has handed over its leaderships."
          description: "Its log says whether to look at its disk or its network. It takes part again by itself."
      - alert: RookeryBrokerRelapses
        expr: changes(rookery_broker_impaired[1h]) >= 6
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has been slow or cut off three times within an hour."
          description: "Its log says whether to look at its disk or its network. If both are sound, raise rookery.handover.stall.ms."
      - alert: RookeryRebuildHeldBack
        expr: sum by (job) (rookery_rebuild_held_back_partitions) > 0 unless sum by (job) (rookery_healing_paused) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The lost replicas of {{ $value }} partitions cannot be rebuilt."
          description: "`rookery heal status` gives the reason, and the cure."
      - alert: RookeryRebuildSlow
        expr: sum by (job) (rookery_rebuilding_partitions) > 0 unless sum by (job) (increase(rookery_rebuilt_partitions_total[1h])) > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions are being rebuilt, and none has finished for six hours."
          description: "See `rookery reassign status`, and raise rookery.heal.throttle.bytes.per.second if the brokers can bear it."
      - alert: RookeryBrokerOverloaded
        expr: sum by (job) (rookery_balance_overloaded_brokers) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} brokers are hot or nearly full, and balancing cannot relieve them."
          description: "`rookery heal status` names them, and gives the cure."
      - alert: RookeryHealingPaused
        expr: sum by (job) (rookery_healing_paused) > 0
        for: 24h
        labels: {severity: warning}
        annotations:
          summary: "Healing has been paused for a day."
          description: "If the maintenance is over, run `rookery heal resume`."
      - alert: RookeryUncleanElection
        expr: sum by (job) (increase(rookery_unclean_leader_elections_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "A leader was elected from outside its ISR."
          description: "Acknowledged records may be lost. The controller's log names a partition."
      - alert: RookeryDeadLettersWait
        expr: rookery_share_dead_letters_waiting > 0 and ignoring (group) increase(rookery_share_dead_letter_failures_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} dead letters of group {{ $labels.group }} cannot be written on {{ $labels.instance }}."
          description: "The broker's log and 'rookery queue describe' give the reason."
      - alert: RookeryShareRecordsRemoved
        # A group's series can begin above 0, which is no increase.
        expr: >
          increase(rookery_share_records_removed_total[10m]) > 0
          or (rookery_share_records_removed_total > 0 unless last_over_time(rookery_share_records_removed_total[1h] offset 10m))
        labels: {severity: warning}
        annotations:
          summary: "Records left {{ $labels.instance }} before share group {{ $labels.group }} had finished them."
          description: "Add workers, or raise the topic's retention."
      - alert: RookeryControllerBehind
        expr: rookery_controller_queued_events > 100
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The controller has {{ $value }} events waiting."
          description: "Check how quickly ZooKeeper answers."
      - alert: RookeryZooKeeperDisconnected
        expr: rookery_zookeeper_connected == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no connection to ZooKeeper."
          description: "Check the ensemble, and the network to it."
      - alert: RookeryZooKeeperRejected
        expr: rookery_zookeeper_rejected == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has found ZooKeeper empty, foreign or out of date."
          description: "Its log says which. Give ZooKeeper its data back, or run 'rookery znodes restore'."
      - alert: RookeryZooKeeperSessionExpired
        expr: increase(rookery_zookeeper_session_expirations_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} lost its ZooKeeper session."
          description: "Look for a long pause of the broker or its network."
      - alert: RookeryLogDirectoryOffline
        expr: rookery_log_directory_online == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.directory }} has failed on {{ $labels.instance }}."
          description: "Mend the disk, and restart the broker."
      - alert: RookeryLogDirectoryFull
        expr: rookery_log_directory_full == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.directory }} on {{ $labels.instance }} is running out of room."
          description: "Partitions that no other replica can take over will refuse writes. Free some space."
      - alert: RookeryLogDirectoryFilling
        expr: rookery_log_directory_usable_bytes / rookery_log_directory_capacity_bytes < 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.directory }} on {{ $labels.instance }} is over 90% full."
          description: "Shorten retention, move partitions away, or add room."
      - alert: RookeryStrayLogs
        expr: rookery_stray_logs > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} logs on {{ $labels.instance }} are set aside, and not served."
          description: "See `rookery stray list`, and restore or delete them."
      - alert: RookeryRecordsWithoutGoodCopy
        expr: rookery_damaged_ranges_without_copy > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Records on {{ $labels.instance }} are damaged, and no replica has a good copy."
          description: "Readers stop there. `rookery health` names the offsets, and `rookery scrub skip` gives them up."
      - alert: RookeryDamageNotMended
        expr: rookery_damaged_ranges > rookery_damaged_ranges_without_copy
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Damaged records on {{ $labels.instance }} are waiting to be mended."
          description: "`rookery health` says what is in the way."
      - alert: RookeryDamageRecurs
        expr: increase(rookery_damage_found_total[1d]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps finding damaged records."
          description: "Its disk may be failing. The broker's log names the directory."
      - alert: RookeryUncleanableLogs
        expr: rookery_cleaner_uncleanable_logs > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} logs on {{ $labels.instance }} are no longer compacted."
          description: "The broker's log names each one, and the cure."
      - alert: RookeryRouteHeldUp
        expr: sum by (job, topic, route) (rookery_route_held_up_partitions) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Route {{ $labels.route }} of {{ $labels.topic }} is held up."
          description: "Its records are kept meanwhile, and take up disk. `rookery route list` says why."
      - alert: RookeryRouteLate
        expr: max by (job, topic, route) (rookery_route_overdue_seconds) > 60 unless sum by (job, topic, route) (rookery_route_held_up_partitions) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Route {{ $labels.route }} of {{ $labels.topic }} delivers {{ $value }} seconds late."
          description: "More records come due than the brokers work off. Raise rookery.routing.due.records.per.second."
      - alert: RookeryGroupMissedRecords
        expr: sum by (job, group, topic) (rookery_missed_records) > 0
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.group }} has missed {{ $value }} records of {{ $labels.topic }} in the last hour."
          description: "It skipped them, or they were removed before it read them. `rookery audit` names the offsets."
      - alert: RookeryUploadsBehind
        expr: max by (job, topic) (rookery_remote_upload_lag_seconds) > 900
        labels: {severity: warning}
        annotations:
          summary: "A segment of {{ $labels.topic }} has waited {{ $value }} seconds for its upload."
          description: "Nothing leaves the brokers' disks until it is uploaded. If `rookery health` names no failure, the store is too slow or a transaction is open."
      - alert: RookeryRemoteStorageFailing
        expr: rookery_remote_troubles > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use remote storage."
          description: "Writes go on, but old records may not be readable, and the disks fill. `rookery health` says why."
      - alert: RookeryGroupFallingBehind
        expr: sum by (job, group, topic) (rookery_group_lag_records) > 10000 and sum by (job, group, topic) (deriv(rookery_group_lag_records[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A group is {{ $value }} records behind on {{ $labels.topic }}, and losing ground."
          description: "Check that its consumers run, or add more."
