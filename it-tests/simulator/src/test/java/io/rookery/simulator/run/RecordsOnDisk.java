package io.rookery.simulator.run;

import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.MemoryDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Reads the machines' files, whether a broker serves them or has set them aside. */
record RecordsOnDisk(RunContext stage) {
    void requireAllCommitted() {
        for (TopicPartition partition : RunContext.ORDERS) {
            String found = stage.machines().stream()
                    .map(machine -> machine.spare(() -> segments(machine.disk(), partition)))
                    .collect(Collectors.joining("", "", stage.tiering().objectsOf(partition)));
            for (String value : stage.histories().of(partition).values()) {
                if (!found.contains(value)) {
                    throw new Violation("%s was committed to %s, and is on no disk", value, partition);
                }
            }
        }
    }

    private String segments(MemoryDisk disk, TopicPartition partition) {
        var bytes = new StringBuilder();
        try {
            for (Path directory : stage.directories().stream().map(Path::of).toList()) {
                for (String log : disk.status(directory).isPresent() ? disk.list(directory) : List.<String>of()) {
                    if (log.contains(partition.toString()) && !log.endsWith("-delete")) {
                        for (String file : disk.list(directory.resolve(log))) {
                            if (file.endsWith(".log")) {
                                bytes.append(new String(
                                        disk.readAll(directory.resolve(log).resolve(file))
                                                .orElseThrow(),
                                        StandardCharsets.ISO_8859_1));
                            }
                        }
                    }
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return bytes.toString();
    }
}
