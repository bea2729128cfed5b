package io.rookery.registry.cluster;

import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a broker tells the controller that one of its log directories has failed. */
public final class LogDirectoryNotices {
    private static final Logger LOG = LoggerFactory.getLogger(LogDirectoryNotices.class);
    private static final String PREFIX = ZnodePaths.LOG_DIRECTORY_NOTICES + "/log_dir_event_";
    private static final int FAILURE = 1;

    private final Registry registry;

    public LogDirectoryNotices(Registry registry) {
        this.registry = registry;
    }

    public CompletionStage<Void> report(int brokerId) {
        String json =
                ZnodeJson.text(ZnodeJson.versioned(1).put("broker", brokerId).put("event", FAILURE));
        return registry.write(List.of(ZnodeOperation.createSequential(PREFIX, json)))
                .thenAccept(outcome -> outcome.orThrow(PREFIX));
    }

    /** Removes the notices and gives the brokers that they named. The watch is for the next notice. */
    public CompletionStage<List<Integer>> take(BatchWriter controller, Runnable watch) {
        return registry.children(ZnodePaths.LOG_DIRECTORY_NOTICES, watch).thenCompose(names -> {
            List<String> paths = names.stream()
                    .map(name -> ZnodePaths.LOG_DIRECTORY_NOTICES + "/" + name)
                    .toList();
            return Stages.all(paths.stream().map(registry::read).toList())
                    .thenCompose(nodes -> controller
                            .deleteExisting(paths)
                            .thenApply(done -> nodes.stream()
                                    .flatMap(Optional::stream)
                                    .flatMap(LogDirectoryNotices::broker)
                                    .distinct()
                                    .toList()));
        });
    }

    private static Stream<Integer> broker(Znode notice) {
        try {
            return ZnodeJson.parse(notice, json -> Stream.of(ZnodeJson.integer(json.required("broker"))));
        } catch (MalformedZnodeException malformed) {
            LOG.warn("Dropped the unreadable notice {}", notice.path());
            return Stream.empty();
        }
    }
}
