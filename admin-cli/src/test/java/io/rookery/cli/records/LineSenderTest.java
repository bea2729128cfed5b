package io.rookery.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.cli.client.FullDisk;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineSenderTest {
    @ParameterizedTest
    @CsvSource({"orders,The disk of /data on broker 2 is nearly full", "other,advertised.listeners"})
    void aTimeOutBlamesAFullDiskOnlyIfThatHoldsTheTopic(String topic, String blame) {
        var producer = new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer());
        producer.sendException = new TimeoutException("Expiring 1 record");
        var disk = new FullDisk(2, "/data", Set.of(new TopicPartition("orders", 0)));
        var sender = new LineSender(producer, topic, new LineFormat(), () -> List.of(disk));

        assertThatThrownBy(() -> sender.sendAll(new LineReader(new ByteArrayInputStream("a\n".getBytes(UTF_8)), 10)))
                .hasMessageContaining(blame);
    }
}
