package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Owns every process that a run starts and every folder of data, so that none outlives it. Any thread may close it. */
public final class Workspace implements AutoCloseable {
    private final Path checkout;
    private final Path output;
    private final Path data;
    private final List<Process> processes = new ArrayList<>();
    private Path logs;
    private boolean closed;

    /** The data lies on the checkout's disk, since the folder for temporary files is often in memory. */
    public Workspace(Path checkout, Path output) throws IOException {
        this.checkout = checkout;
        this.output = output;
        data = Files.createTempDirectory(Files.createDirectories(output), "data-");
        logs = output.resolve("logs");
    }

    public Path checkout() {
        return checkout;
    }

    /** Later processes log to an empty folder of this name, which is kept. */
    public synchronized Path logTo(String name) throws IOException {
        logs = output.resolve("logs").resolve(name);
        delete(logs);
        return logs;
    }

    public synchronized Path newFolder() throws IOException {
        requireOpen();
        return Files.createTempDirectory(Files.createDirectories(data), "");
    }

    /** All that the process prints goes to its log. */
    public Process start(String name, ProcessBuilder command) throws IOException {
        return startPiped(name, command.redirectOutput(log(name)));
    }

    /** Only its errors go to the log, and the caller reads the rest. */
    public synchronized Process startPiped(String name, ProcessBuilder command) throws IOException {
        requireOpen();
        Process process = command.redirectError(log(name)).start();
        processes.add(process);
        return process;
    }

    public boolean succeeds(String name, List<String> command) throws IOException, InterruptedException {
        return start(name, new ProcessBuilder(command).directory(checkout.toFile()))
                        .waitFor()
                == 0;
    }

    public void run(String name, List<String> command) throws IOException, InterruptedException {
        if (!succeeds(name, command)) {
            throw new IOException(
                    "%s failed. See %s.".formatted(command.get(0), log(name).file()));
        }
    }

    /** Ends the processes and removes the data. */
    public synchronized void clear() throws IOException {
        processes.forEach(Process::destroyForcibly);
        processes.forEach(process -> process.onExit().join());
        processes.clear();
        delete(data);
    }

    public synchronized boolean isClosed() {
        return closed;
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        clear();
    }

    private synchronized ProcessBuilder.Redirect log(String name) throws IOException {
        return ProcessBuilder.Redirect.appendTo(
                Files.createDirectories(logs).resolve(name + ".log").toFile());
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("The run is over");
        }
    }

    private static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
