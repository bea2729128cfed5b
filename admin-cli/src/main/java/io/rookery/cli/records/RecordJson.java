package io.rookery.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.cli.console.Json;
import io.rookery.cli.console.JsonReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * A record as one JSON object, which {@code consume} writes and {@code produce} reads back. Bytes that are not UTF-8
 * go in a field whose name ends in {@code _base64}.
 */
final class RecordJson {
    private final JsonReader json;
    private final List<Header> headers = new ArrayList<>();
    private byte @Nullable [] key;
    private byte @Nullable [] value;
    private @Nullable Integer partition;
    private @Nullable Long timestamp;

    private RecordJson(JsonReader json) {
        this.json = json;
    }

    static String write(ConsumerRecord<byte[], byte[]> record) {
        Map<String, Object> fields = Json.object(
                "topic",
                record.topic(),
                "partition",
                record.partition(),
                "offset",
                record.offset(),
                "timestamp",
                Optional.of(record.timestamp()).filter(millis -> millis >= 0));
        putBytes(fields, "key", record.key());
        putBytes(fields, "value", record.value());
        List<Object> headers = new ArrayList<>();
        for (Header header : record.headers()) {
            Map<String, Object> pair = Json.object("key", header.key());
            putBytes(pair, "value", header.value());
            headers.add(pair);
        }
        fields.put("headers", headers);
        return Json.write(fields);
    }

    static ProducerRecord<byte[], byte[]> read(String topic, byte[] line) throws IOException {
        try {
            return JsonReader.read(decode(line), json -> new RecordJson(json).record(topic));
        } catch (JsonReader.Fault fault) {
            throw new IOException("Column " + fault.place().column() + ": " + fault.getMessage());
        } catch (CharacterCodingException e) {
            throw new IOException("It is not UTF-8. Put other bytes in \"value_base64\".");
        }
    }

    private ProducerRecord<byte[], byte[]> record(String topic) {
        json.object("A record", this::field);
        return new ProducerRecord<>(topic, partition, timestamp, key, value, headers);
    }

    private void field(String name) {
        switch (name) {
            case "key", "key_base64" -> key = bytes(name);
            case "value", "value_base64" -> value = bytes(name);
            case "partition" ->
                partition = json.isNull() ? null : (int) json.number("\"partition\"", Integer.MAX_VALUE);
            case "timestamp" -> timestamp = json.isNull() ? null : json.number("\"timestamp\"", Long.MAX_VALUE);
            case "headers" -> headers.addAll(json.array("\"headers\"", () -> new RecordJson(json).header()));
            // They say where a consumed record came from.
            case "topic", "offset" -> json.skip();
            default ->
                throw json.fault(
                        "A record has \"key\", \"value\", \"headers\", \"partition\" and \"timestamp\", but no \"%s\". To write each line as it is, leave --json out."
                                .formatted(name));
        }
    }

    private Header header() {
        json.object("A header", name -> {
            switch (name) {
                case "key" -> key = bytes(name);
                case "value", "value_base64" -> value = bytes(name);
                default -> throw json.fault("A header has \"key\" and \"value\", but no \"" + name + "\".");
            }
        });
        if (key == null) {
            throw json.fault("A header lacks its \"key\".");
        }
        return new RecordHeader(new String(key, UTF_8), value);
    }

    private byte @Nullable [] bytes(String name) {
        if (json.isNull()) {
            return null;
        }
        String text = json.string('"' + name + '"');
        try {
            return name.endsWith("_base64") ? Base64.getDecoder().decode(text) : text.getBytes(UTF_8);
        } catch (IllegalArgumentException e) {
            throw json.fault('"' + name + "\" is not Base64.");
        }
    }

    private static void putBytes(Map<String, Object> fields, String name, byte @Nullable [] bytes) {
        try {
            fields.put(name, bytes == null ? Optional.empty() : decode(bytes));
        } catch (CharacterCodingException e) {
            fields.put(name + "_base64", Base64.getEncoder().encodeToString(bytes));
        }
    }

    private static String decode(byte[] bytes) throws CharacterCodingException {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    }
}
