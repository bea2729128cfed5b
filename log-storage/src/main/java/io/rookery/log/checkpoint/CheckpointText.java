package io.rookery.log.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Kafka's text for checkpoints: a version, a count, and then a line of space-separated fields for each entry. */
public final class CheckpointText {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointText.class);

    private CheckpointText() {}

    /** Empty if the file is missing or damaged. */
    public static <T> Optional<List<T>> read(Disk disk, Path file, int fieldCount, Function<List<String>, T> parser)
            throws IOException {
        // Kafka leaves an empty file until it has something to store.
        Optional<byte[]> content = disk.readAll(file).filter(bytes -> bytes.length > 0);
        try {
            return content.map(
                    bytes -> parse(text(bytes).lines().map(String::strip).toList(), fieldCount, parser));
        } catch (IllegalArgumentException damage) {
            LOG.warn("{} is damaged and will be rebuilt: {}", file, damage.getMessage());
            return Optional.empty();
        }
    }

    /** The caller syncs the directory. */
    public static void write(Disk disk, Path file, List<String> entries) throws IOException {
        var text = new StringBuilder("0\n").append(entries.size()).append('\n');
        entries.forEach(entry -> text.append(entry).append('\n'));
        disk.replace(file, text.toString().getBytes(UTF_8));
    }

    /** A file's text, without what an editor may have put around it. */
    public static String text(byte[] bytes) {
        return new String(bytes, UTF_8).replace("\uFEFF", "").strip();
    }

    private static <T> List<T> parse(List<String> lines, int fieldCount, Function<List<String>, T> parser) {
        if (lines.size() < 2 || Integer.parseInt(lines.get(0)) != 0) {
            throw new IllegalArgumentException("it does not begin with a version and a count");
        }
        if (Integer.parseInt(lines.get(1)) != lines.size() - 2) {
            throw new IllegalArgumentException("its count does not match its lines");
        }
        List<T> entries = new ArrayList<>();
        for (String line : lines.subList(2, lines.size())) {
            List<String> fields = List.of(line.split(" ", -1));
            if (fields.size() != fieldCount) {
                throw new IllegalArgumentException("a line does not have " + fieldCount + " fields");
            }
            entries.add(parser.apply(fields));
        }
        return entries;
    }
}
