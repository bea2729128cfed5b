package io.rookery.registry.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.JsonTrees;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/** A {@link MetadataCopy} as a JSON file that only its owner can read. */
public record MetadataCopyFile(Disk disk, Path path) {
    static final int VERSION = 1;

    /** Empty if there is no such file. One that is damaged is an {@link IOException} that says so. */
    public Optional<MetadataCopy> read() throws IOException {
        Optional<byte[]> bytes = disk.readAll(path);
        try {
            return bytes.isEmpty() ? Optional.empty() : Optional.of(decode(JsonTrees.read(text(bytes.get()))));
        } catch (JsonProcessingException | IllegalArgumentException | MalformedZnodeException damaged) {
            // The parser's own words quote the text, which holds secrets.
            throw new IOException("it is not a whole copy of a cluster's metadata");
        }
    }

    public void write(MetadataCopy copy) throws IOException {
        write(new MetadataCopyEncoder().encode(copy));
    }

    /** Takes the output of a {@link MetadataCopyEncoder}. */
    public void write(byte[] encoded) throws IOException {
        disk.replacePrivate(path, encoded);
        disk.syncDirectory(requireNonNull(path.toAbsolutePath().getParent()));
    }

    // An editor may have put a byte order mark in front.
    private static String text(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    private static MetadataCopy decode(JsonNode json) throws IOException {
        if (ZnodeJson.integer(json.required("version")) > VERSION) {
            throw new IOException("a later release of Rookery wrote it");
        }
        long stated = json.required("crc32c").asLong();
        if (stated != checksum(((ObjectNode) json).without("crc32c"))) {
            throw new IOException("its checksum is wrong, so it was damaged or edited");
        }
        NavigableMap<String, Znode> nodes = new TreeMap<>();
        json.required("znodes")
                .forEachEntry((path, node) -> nodes.put(
                        path,
                        new Znode(
                                path,
                                node.required("text").asText(),
                                ZnodeJson.integer(node.required("version")),
                                node.required("czxid").asLong(),
                                node.required("mzxid").asLong(),
                                Znode.Owner.NONE,
                                0,
                                0)));
        json.required("znodes").required(ZnodePaths.CLUSTER_ID);
        return new MetadataCopy(
                json.required("zxid").asLong(),
                json.required("saved_ms").asLong(),
                ZnodeJson.integer(json.required("highest_leader_epoch")),
                ZnodeJson.integers(json.required("brokers")),
                json.required("unmarked_states")
                        .valueStream()
                        .map(MetadataCopyFile::seenPartition)
                        .toList(),
                nodes);
    }

    private static SeenPartitionEpochs seenPartition(JsonNode json) {
        return new SeenPartitionEpochs(
                new TopicPartition(json.required("topic").asText(), ZnodeJson.integer(json.required("partition"))),
                Uuid.parse(json.required("topic_id").asText()),
                ZnodeJson.integer(json.required("leader_epoch")),
                ZnodeJson.integer(json.required("partition_epoch")));
    }

    // Of the content and not the bytes, so that line ends and indentation do not count.
    private static long checksum(JsonNode json) {
        var crc = new CRC32C();
        crc.update(ZnodeJson.text(json).getBytes(UTF_8));
        return crc.getValue();
    }
}
