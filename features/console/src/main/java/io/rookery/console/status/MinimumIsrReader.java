package io.rookery.console.status;

import io.rookery.protocol.MinimumIsr;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Reads topics' {@code min.insync.replicas} from ZooKeeper. */
public interface MinimumIsrReader {
    CompletionStage<Map<String, MinimumIsr>> read(Collection<String> topics);
}
