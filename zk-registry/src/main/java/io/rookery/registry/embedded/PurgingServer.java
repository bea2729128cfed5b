package io.rookery.registry.embedded;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.Util;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server that follows each snapshot by deleting what the latest three do not need. ZooKeeper's own purge prints to
 * standard output, and its timer cannot be waited for at the close.
 */
final class PurgingServer extends ZooKeeperServer {
    private static final Logger LOG = LoggerFactory.getLogger(PurgingServer.class);
    private static final int KEPT_SNAPSHOTS = 3;

    PurgingServer(File directory, int tickMillis) throws IOException {
        super(directory, directory, tickMillis);
    }

    @Override
    public File takeSnapshot() throws IOException {
        File snapshot = super.takeSnapshot();
        try {
            purge(getTxnLogFactory());
        } catch (IOException failure) {
            LOG.warn("Could not delete ZooKeeper's old files: {}", failure.toString());
        }
        return snapshot;
    }

    private static void purge(FileTxnSnapLog store) throws IOException {
        List<File> kept = store.findNValidSnapshots(KEPT_SNAPSHOTS);
        if (kept.size() < KEPT_SNAPSHOTS) {
            return;
        }
        long oldest = Util.getZxidFromName(kept.get(KEPT_SNAPSHOTS - 1).getName(), "snapshot");
        // A log that begins before the oldest snapshot can hold transactions that follow it.
        List<File> neededLogs = List.of(store.getSnapshotLogs(oldest));
        try (Stream<Path> files = Files.list(store.getSnapDir().toPath())) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                long zxid = Math.max(Util.getZxidFromName(name, "snapshot"), Util.getZxidFromName(name, "log"));
                if (zxid >= 0 && zxid < oldest && !neededLogs.contains(file.toFile())) {
                    Files.delete(file);
                }
            }
        }
    }
}
