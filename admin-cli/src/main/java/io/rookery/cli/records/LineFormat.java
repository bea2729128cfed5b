package io.rookery.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.cli.console.OptionBounds;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options that say how {@code produce} makes a record of a line. */
final class LineFormat {
    @Option(names = "--key", paramLabel = "KEY", description = "The key of every record that has no other.")
    @Nullable
    String key;

    @Option(
            names = "--key-separator",
            paramLabel = "TEXT",
            description = "Split each line into a key and a value where this first occurs.")
    @Nullable
    String separator;

    @Option(names = "--header", paramLabel = "KEY=VALUE", description = "A header for every record. Repeatable.")
    Map<String, String> headers = new LinkedHashMap<>();

    @Option(names = "--partition", paramLabel = "N", description = "Write every record to this partition.")
    @Nullable
    Integer partition;

    @Option(
            names = "--json",
            description =
                    "Each line is a JSON object, as 'rookery consume --json' prints it. Every field is optional, and a null value is a tombstone.")
    boolean json;

    void check(CommandSpec command) {
        if (separator != null && (separator.isEmpty() || json || key != null)) {
            throw new ParameterException(
                    command.commandLine(), "--key-separator cannot be empty, nor go with --key or --json");
        }
        if (partition != null) {
            OptionBounds.require(command, "--partition", partition, 0, Integer.MAX_VALUE);
        }
    }

    /** Empty for a blank line between JSON objects. */
    Optional<ProducerRecord<byte[], byte[]>> record(String topic, byte[] line) throws IOException {
        if (json && IntStream.range(0, line.length).allMatch(index -> Character.isWhitespace(line[index]))) {
            return Optional.empty();
        }
        ProducerRecord<byte[], byte[]> read = json ? RecordJson.read(topic, line) : split(topic, line);
        headers.forEach((name, value) -> read.headers().add(name, value.getBytes(UTF_8)));
        return Optional.of(new ProducerRecord<>(
                topic,
                partition == null ? read.partition() : partition,
                read.timestamp(),
                read.key() == null && key != null ? key.getBytes(UTF_8) : read.key(),
                read.value(),
                read.headers()));
    }

    private ProducerRecord<byte[], byte[]> split(String topic, byte[] line) throws IOException {
        if (separator == null) {
            return new ProducerRecord<>(topic, line);
        }
        byte[] mark = separator.getBytes(UTF_8);
        for (int start = 0; start + mark.length <= line.length; start++) {
            if (Arrays.equals(line, start, start + mark.length, mark, 0, mark.length)) {
                return new ProducerRecord<>(
                        topic, Arrays.copyOf(line, start), Arrays.copyOfRange(line, start + mark.length, line.length));
            }
        }
        throw new IOException("It lacks the key separator '" + separator + "'.");
    }
}
