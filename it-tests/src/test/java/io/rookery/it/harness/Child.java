package io.rookery.it.harness;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A process that a test has started. Its output goes to files. */
public final class Child {
    private final Process process;
    private final Path out;
    private final Path err;

    Child(Process process, Path out, Path err) {
        this.process = process;
        this.out = out;
        this.err = err;
    }

    /** Writes all of its standard input. */
    public Child feed(byte[] input) throws IOException {
        try (OutputStream stream = process.getOutputStream()) {
            stream.write(input);
        }
        return this;
    }

    public void signal(String name) throws IOException {
        Process kill = new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid()).start();
        assertThat(kill.onExit().join().exitValue()).as("the exit code of kill").isZero();
    }

    /** Sends SIGTERM and returns the exit code. */
    public int stop() {
        process.destroy();
        return exitCode();
    }

    public void kill() {
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for it to end. */
    public int exitCode() {
        waitFor("the end of process " + process.pid()).until(() -> !process.isAlive());
        return process.exitValue();
    }

    /** Waits for it to end well, and returns its standard output. */
    public String result() {
        assertThat(exitCode()).as(this::errors).isZero();
        return output();
    }

    /** Waits for it to fail, and returns the one line that says why. Only log lines without trouble may precede it. */
    public String complaint() {
        assertThat(exitCode()).as(this::errors).isEqualTo(1);
        List<String> lines =
                errors().lines().filter(line -> !line.matches("\\S+ INFO .*")).toList();
        assertThat(lines).singleElement().asString().startsWith("rookery: ");
        return lines.get(0);
    }

    public void awaitOutput(String text) {
        waitFor("the output '" + text + "'").until(() -> !isAlive() || output().contains(text));
        assertThat(output()).as(this::errors).contains(text);
    }

    public byte[] outputBytes() {
        return read(out);
    }

    public String output() {
        return new String(read(out), StandardCharsets.UTF_8);
    }

    public String errors() {
        return new String(read(err), StandardCharsets.UTF_8);
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
