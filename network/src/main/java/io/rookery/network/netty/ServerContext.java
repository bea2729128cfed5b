package io.rookery.network.netty;

import io.rookery.network.NetworkConfig;
import io.rookery.network.pipeline.DisconnectLog;
import java.util.function.LongSupplier;

/** What all the accepted connections of one transport share. */
record ServerContext(
        MemoryBudget receiving,
        MemoryBudget backlog,
        ConnectionQuotas quotas,
        ConnectionRates rates,
        DisconnectLog log) {
    static ServerContext of(NetworkConfig.Stalls stalls, LongSupplier monotonicMillis) {
        var log = new DisconnectLog(monotonicMillis);
        return new ServerContext(
                MemoryBudget.forReceiving(stalls.maxReceivingBytes()),
                MemoryBudget.forBacklog(stalls.maxBacklogBytes()),
                new ConnectionQuotas(log),
                new ConnectionRates(monotonicMillis),
                log);
    }
}
