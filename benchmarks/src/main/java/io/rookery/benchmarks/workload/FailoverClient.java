package io.rookery.benchmarks.workload;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** A client whose wait through a failover is measured. One thread uses it. */
interface FailoverClient extends Closeable {
    /** Does one write or commit that needs the leader of this partition. It may wait for the answer itself. */
    CompletableFuture<?> write(int partition) throws IOException;
}
