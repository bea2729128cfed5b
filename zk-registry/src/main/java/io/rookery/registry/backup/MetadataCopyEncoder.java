package io.rookery.registry.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeJson;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Makes the content of a {@link MetadataCopyFile}. It keeps the JSON of each znode for the next copy, in which few have
 * changed. One thread at a time may use it.
 */
public final class MetadataCopyEncoder {
    private static final byte[] COMMA = {','};

    private IdentityHashMap<Znode, byte[]> encoded = new IdentityHashMap<>();

    public byte[] encode(MetadataCopy copy) {
        var next = new IdentityHashMap<Znode, byte[]>(copy.nodes().size());
        List<byte[]> parts = new ArrayList<>();
        parts.add(("{" + members(header(copy)) + ",\"znodes\":{").getBytes(UTF_8));
        copy.nodes().forEach((path, node) -> {
            byte[] known = encoded.get(node);
            byte[] member = known != null ? known : member(path, node);
            if (parts.size() > 1) {
                parts.add(COMMA);
            }
            parts.add(member);
            next.put(node, member);
        });
        encoded = next;
        return withChecksum(parts);
    }

    // The checksum is that of the whole object without it, written with no white space.
    private static byte[] withChecksum(List<byte[]> parts) {
        var crc = new CRC32C();
        parts.forEach(crc::update);
        crc.update("}}".getBytes(UTF_8));
        parts.add(("},\"crc32c\":" + crc.getValue() + "}").getBytes(UTF_8));
        var whole =
                ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
        parts.forEach(whole::put);
        return whole.array();
    }

    private static ObjectNode header(MetadataCopy copy) {
        ObjectNode json = ZnodeJson.versioned(MetadataCopyFile.VERSION)
                .put("zxid", copy.zxid())
                .put("saved_ms", copy.savedMillis())
                .put("highest_leader_epoch", copy.highestLeaderEpoch());
        json.set("brokers", ZnodeJson.array(copy.brokers()));
        ArrayNode unmarked = json.putArray("unmarked_states");
        copy.unmarked()
                .forEach(seen -> unmarked.addObject()
                        .put("topic", seen.id().topic())
                        .put("partition", seen.id().partition())
                        .put("topic_id", seen.topicId().toString())
                        .put("leader_epoch", seen.leaderEpoch())
                        .put("partition_epoch", seen.partitionEpoch()));
        return json;
    }

    private static byte[] member(String path, Znode node) {
        ObjectNode json = ZnodeJson.object();
        json.putObject(path)
                .put("text", node.text())
                .put("version", node.version())
                .put("czxid", node.createdZxid())
                .put("mzxid", node.modifiedZxid());
        return members(json).getBytes(UTF_8);
    }

    private static String members(ObjectNode json) {
        String text = ZnodeJson.text(json);
        return text.substring(1, text.length() - 1);
    }
}
