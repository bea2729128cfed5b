package io.rookery.network;

import java.util.function.LongSupplier;

/** What all the accepted connections of one transport share. */
record ServerContext(MemoryBudget receiving, MemoryBudget backlog, ConnectionQuotas admissions, HangUpLog log) {
    static ServerContext of(NetworkConfig.Stalls stalls, LongSupplier monotonicMillis) {
        var log = new HangUpLog(monotonicMillis);
        return new ServerContext(
                MemoryBudget.forReceiving(stalls.maxReceivingBytes()),
                MemoryBudget.forBacklog(stalls.maxBacklogBytes()),
                new ConnectionQuotas(log),
                log);
    }
}
