package io.rookery.cli.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Uuid;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class DescribedQueueTest {
    @Test
    void aLeaderThatGivesNoAnswerIsNoEvidenceThatNothingIsOwed() {
        var part = new DescribedQueue.Part(
                new TopicPartition("jobs", 0), new Uuid(1, 2), Optional.empty(), Optional.of("It has no leader."));

        assertThat(part.objectionToDeletion().orElseThrow())
                .startsWith("jobs-0 may have dead letters still to write. It has no leader.");
    }
}
