package io.rookery.replication.replica;

import io.rookery.protocol.FlushBeforeAck;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Scheduler;
import java.util.function.Consumer;
import java.util.function.Function;

/** What the replicas of a broker share. */
public record ReplicaContext(
        int brokerId,
        long maxLagMillis,
        FlushBeforeAck flushBeforeAck,
        Clock clock,
        Scheduler scheduler,
        Consumer<IsrProposal> proposals,
        Function<Replica, RemoteLog> remoteLogs) {}
