package io.rookery.tiering.store.s3;

import io.rookery.runtime.ThreadScheduler;
import io.rookery.tiering.store.ObjectContent;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** SeaweedFS as an S3 server with one bucket. It listens on loopback alone, and sends nothing elsewhere. */
public final class SeaweedServer implements AutoCloseable {
    public static final String BUCKET = "tiered";
    public static final S3Location.Keys KEYS = new S3Location.Keys("test-key-id", "test-secret-of-the-key");
    public static final String ABSENT = "SeaweedFS's weed is not on the PATH. .ci/install-test-tools installs it.";

    private static final String LOOPBACK = "127.0.0.1";
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Process process;
    private final Path log;
    private final Map<String, Integer> ports = new TreeMap<>();

    /** Keeps all of its files in the folder. {@link #awaitReady} must follow. */
    public SeaweedServer(Path folder) throws IOException {
        Files.createDirectories(folder);
        log = folder.resolve("weed.log");
        Path users = Files.writeString(folder.resolve("users.json"), """
                {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(KEYS.id(), KEYS.secret()));
        List<String> command = new ArrayList<>(List.of(
                program().orElseThrow(() -> new IllegalStateException(ABSENT)).toString(),
                "-logtostderr",
                "server",
                "-dir=" + folder,
                "-ip=" + LOOPBACK,
                "-ip.bind=" + LOOPBACK,
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=4096",
                "-volume.max=64",
                "-volume.minFreeSpace=0",
                "-s3",
                "-s3.config=" + users,
                "-s3.port.iceberg=0"));
        choosePorts();
        ports.forEach((flag, port) -> command.add("-" + flag + "=" + port));
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        // So it finds no configuration, proxy or key of the user's.
        builder.environment().clear();
        builder.environment().putAll(Map.of("HOME", folder.toString(), "WEED_MASTER_VOLUME_GROWTH_COPY_1", "1"));
        process = builder.start();
        // This shell's input ends with the JVM, in whatever way that ends.
        Process guard = new ProcessBuilder("sh", "-c", "trap '' HUP INT TERM; read -r line || kill -9 " + process.pid())
                .start();
        process.onExit().thenRun(() -> guard.toHandle().destroyForcibly());
    }

    public static boolean isInstalled() {
        return program().isPresent();
    }

    /** Until the bucket takes an object. */
    public SeaweedServer awaitReady() throws IOException, InterruptedException {
        HttpClient http = HttpClient.newHttpClient();
        HttpRequest bucket = HttpRequest.newBuilder(
                        URI.create("http://%s:%d/buckets/%s/".formatted(LOOPBACK, ports.get("filer.port"), BUCKET)))
                .timeout(PATIENCE)
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        try (var scheduler = new ThreadScheduler("seaweed", 1);
                var store = new S3Store(location("ready/"), scheduler)) {
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (true) {
                try {
                    http.send(bucket, HttpResponse.BodyHandlers.discarding());
                    store.put("probe", ObjectContent.of(new byte[1]))
                            .toCompletableFuture()
                            .join();
                    return this;
                } catch (IOException | CompletionException notYet) {
                    if (process.waitFor(100, TimeUnit.MILLISECONDS) || System.nanoTime() > deadline) {
                        close();
                        throw new IOException("SeaweedFS has not started:\n" + Files.readString(log), notYet);
                    }
                }
            }
        }
    }

    public URI endpoint() {
        return URI.create("http://" + LOOPBACK + ":" + ports.get("s3.port"));
    }

    public S3Location location(String prefix) {
        return new S3Location(
                BUCKET,
                prefix,
                Optional.of(endpoint()),
                Optional.of("us-east-1"),
                true,
                Optional.of(KEYS),
                Optional.empty());
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        // It has no flag for the place of some of its sockets.
        try (Stream<Path> files = Files.list(Path.of("/tmp"))) {
            for (Path file : files.filter(this::isOwnSocket).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }

    private boolean isOwnSocket(Path file) {
        return ports.values().stream()
                .anyMatch(port -> file.getFileName().toString().matches("seaweedfs-.*-" + port + "\\.sock"));
    }

    private void choosePorts() throws IOException {
        List<ServerSocket> taken = new ArrayList<>();
        for (String server : List.of("master", "volume", "filer", "s3")) {
            for (String flag : List.of(".port", ".port.grpc")) {
                var socket = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK));
                taken.add(socket);
                ports.put(server + flag, socket.getLocalPort());
            }
        }
        for (ServerSocket socket : taken) {
            socket.close();
        }
    }

    private static Optional<Path> program() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> Path.of(folder, "weed").toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst();
    }
}
