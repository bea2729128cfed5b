package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** SeaweedFS with one bucket, behind a {@link DelayingProxy}. It listens on loopback alone, and sends nothing elsewhere. */
public final class S3Server implements AutoCloseable {
    private static final String PROGRAM = "weed";
    private static final String BUCKET = "tiered";
    private static final String KEY_ID = "compare";
    private static final List<String> PORT_FLAGS = Stream.of("master", "volume", "filer", "s3")
            .flatMap(server -> Stream.of(server + ".port", server + ".port.grpc"))
            .toList();

    private final List<Integer> ports = Loopback.freePorts(PORT_FLAGS.size());
    private final String secret = UUID.randomUUID().toString();
    private final Process process;
    private final DelayingProxy proxy;

    /** {@link #awaitBucket} must follow. */
    public S3Server(Workspace workspace, long delayMillis) throws IOException {
        process = workspace.start(PROGRAM, command(workspace.newFolder()));
        proxy = new DelayingProxy(port("s3"), delayMillis);
    }

    public static boolean isInstalled() {
        return Programs.onPath(PROGRAM).isPresent();
    }

    public void awaitBucket() throws Exception {
        Timing.waitUntil("SeaweedFS has started", 0.1, () -> {
            if (!process.isAlive()) {
                throw new IOException("SeaweedFS ended while it was starting");
            }
            return Loopback.accepts(port("filer")) && Loopback.accepts(port("s3"));
        });
        URI bucket = URI.create("http://%s/buckets/%s/".formatted(Loopback.address(port("filer")), BUCKET));
        HttpResponse<String> answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(bucket)
                                .POST(HttpRequest.BodyPublishers.noBody())
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        if (answer.statusCode() / 100 != 2) {
            throw new IOException("SeaweedFS refused the bucket: " + answer.body());
        }
    }

    public Map<String, String> brokerSettings() {
        return Map.of(
                "remote.log.storage.system.enable",
                "true",
                "rookery.remote.url",
                "s3://" + BUCKET,
                "rookery.remote.s3.endpoint",
                "http://" + Loopback.address(proxy.port()),
                "rookery.remote.s3.region",
                "us-east-1",
                "rookery.remote.s3.access.key.id",
                KEY_ID,
                "rookery.remote.s3.secret.access.key",
                secret);
    }

    @Override
    public void close() throws IOException {
        proxy.close();
        process.destroyForcibly().onExit().join();
        // It has no flag for the place of some of its sockets.
        for (int port : ports) {
            try (var sockets = Files.newDirectoryStream(Path.of("/tmp"), "seaweedfs-*-" + port + ".sock")) {
                for (Path socket : sockets) {
                    Files.deleteIfExists(socket);
                }
            }
        }
    }

    private ProcessBuilder command(Path folder) throws IOException {
        Path users = Files.writeString(folder.resolve("users.json"), """
                {"identities": [{"name": "broker", "actions": ["Admin", "Read", "Write", "List"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(KEY_ID, secret));
        List<String> command = new ArrayList<>(List.of(
                Programs.onPath(PROGRAM).orElseThrow(),
                "-logtostderr",
                "server",
                "-dir=" + folder,
                "-ip=" + Loopback.HOST,
                "-ip.bind=" + Loopback.HOST,
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=4096",
                "-volume.max=64",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.config=" + users,
                "-s3.port.iceberg=0"));
        PORT_FLAGS.forEach(flag -> command.add("-" + flag + "=" + ports.get(PORT_FLAGS.indexOf(flag))));
        var builder = new ProcessBuilder(command).directory(folder.toFile());
        // So it finds no configuration, proxy or key of the user's.
        builder.environment().clear();
        builder.environment().putAll(Map.of("HOME", folder.toString(), "WEED_MASTER_VOLUME_GROWTH_COPY_1", "1"));
        return builder;
    }

    private int port(String server) {
        return ports.get(PORT_FLAGS.indexOf(server + ".port"));
    }
}
