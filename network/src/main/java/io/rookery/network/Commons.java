package io.rookery.network;

import java.util.function.LongSupplier;

/** What all the accepted connections of one transport share. */
record Commons(MemoryBudget receiving, MemoryBudget backlog, Admissions admissions, HangUpLog log) {
    static Commons of(NetworkConfig.Stalls stalls, LongSupplier monotonicMillis) {
        var log = new HangUpLog(monotonicMillis);
        return new Commons(
                MemoryBudget.forReceiving(stalls.maxReceivingBytes()),
                MemoryBudget.forBacklog(stalls.maxBacklogBytes()),
                new Admissions(log),
                log);
    }
}
