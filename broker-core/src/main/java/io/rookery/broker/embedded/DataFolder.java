package io.rookery.broker.embedded;

import io.rookery.runtime.Disk;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The folder of a local cluster, locked while the cluster runs: a subfolder for ZooKeeper and one for each broker. */
final class DataFolder implements AutoCloseable {
    private static final Pattern BROKER = Pattern.compile("broker-(\\d{1,9})");
    private static final Pattern PARTITION = Pattern.compile(".+-\\d+");

    private final Path root;
    private final Closeable lock;

    private DataFolder(Path root, Closeable lock) {
        this.root = root;
        this.lock = lock;
    }

    static DataFolder open(Path path, int brokers) {
        Disk disk = new FileSystemDisk();
        Path root = path.toAbsolutePath().normalize();
        if (root.toString().contains(",")) {
            throw new StartupException("The data folder " + root
                    + " has a comma in its path, which log.dirs cannot hold. Choose another.");
        }
        try {
            disk.createDirectories(root);
            int needed = highestBrokerWithPartitions(disk, root);
            if (brokers < needed) {
                throw new StartupException(
                        "The data folder %s has partitions on broker %d. Start at least %d brokers, or choose another folder."
                                .formatted(root, needed, needed));
            }
            Closeable lock = disk.tryLock(root.resolve(".lock"))
                    .orElseThrow(() -> new StartupException("The data folder " + root
                            + " is in use by another cluster. Stop that one, or choose another folder."));
            return new DataFolder(root, lock);
        } catch (IOException e) {
            throw new StartupException(
                    "Cannot use %s as the data folder (%s). Choose a folder that this user can write to."
                            .formatted(root, e),
                    e);
        }
    }

    Path zooKeeper() {
        return root.resolve("zookeeper");
    }

    Path broker(int id) {
        return root.resolve("broker-" + id);
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int highestBrokerWithPartitions(Disk disk, Path root) throws IOException {
        int highest = 0;
        for (String name : disk.list(root)) {
            Matcher broker = BROKER.matcher(name);
            if (broker.matches() && disk.list(root.resolve(name)).stream().anyMatch(PARTITION.asMatchPredicate())) {
                highest = Math.max(highest, Integer.parseInt(broker.group(1)));
            }
        }
        return highest;
    }
}
