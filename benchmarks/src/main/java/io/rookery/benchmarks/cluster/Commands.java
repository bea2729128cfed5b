package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The command lines of one kind's servers. Each gets the JVM options of its own start script. */
record Commands(Workspace workspace, Kind kind) {
    private static final List<String> KAFKA_OPTIONS = List.of(
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-XX:MaxInlineLevel=15",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    private static final String KRAFT_CLUSTER_ID = "compareAAAAAAAAAAAAAAA";

    List<String> broker(Path file) throws IOException, InterruptedException {
        return kind == Kind.ROOKERY
                ? rookery("broker", file)
                : kafka("-Xms1g", "-Xmx1g", "kafka.Kafka", file.toString());
    }

    List<String> zooKeeper(Path file) throws IOException, InterruptedException {
        return kind == Kind.ROOKERY
                ? rookery("zookeeper", file)
                : kafka("-Xms512m", "-Xmx512m", "org.apache.zookeeper.server.ZooKeeperServerMain", file.toString());
    }

    List<String> formatKraftStorage(Path file) throws IOException, InterruptedException {
        return kafka(
                "-XX:TieredStopAtLevel=1",
                "kafka.tools.StorageTool",
                "format",
                "-t",
                KRAFT_CLUSTER_ID,
                "-c",
                file.toString());
    }

    private List<String> rookery(String verb, Path file) {
        return List.of(workspace.checkout().resolve("bin/rookery").toString(), verb, file.toString());
    }

    private List<String> kafka(String... arguments) throws IOException, InterruptedException {
        String classPath = KafkaJars.classPath(workspace, kind.isKraft() ? "4.4.0" : "3.9.2");
        return Stream.of(List.of(Programs.java(), "-cp", classPath), KAFKA_OPTIONS, List.of(arguments))
                .flatMap(List::stream)
                .toList();
    }
}
