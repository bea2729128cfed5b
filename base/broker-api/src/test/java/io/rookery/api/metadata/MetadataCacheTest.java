package io.rookery.api.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.UpdateMetadataRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetadataCacheTest {
    private static final int PARTIAL = 0;
    private static final int COMPLETE = 2;
    private static final int BEING_DELETED = -2;

    private final MetadataCache cache = new MetadataCache();
    private final List<TopicChanges> heard = new ArrayList<>();

    @BeforeEach
    void knowTwoTopics() {
        update(COMPLETE, topic("c", 3, 1), topic("a", 2, 1));
        cache.onTopicChanges(heard::add);
    }

    @Test
    void listenersAreToldOnlyTheTopicsOfAnUpdate() {
        update(PARTIAL, topic("b", 1, 1), topic("c", 4, 2));

        assertThat(heard.get(0).names()).containsExactly("b", "c");
        assertThat(heard.get(0).removed()).isEmpty();
        assertThat(cache.snapshot().topics().keySet()).containsExactly("a", "b", "c");
        assertThat(cache.snapshot().partitionCount()).isEqualTo(7);
        assertThat(heard.get(0).before().topics()).containsOnlyKeys("a", "c");
    }

    @Test
    void deletedTopicIsRemovedWithItsIdAndPartitions() {
        update(PARTIAL, topic("c", 3, BEING_DELETED));

        assertOnlyCWasRemoved();
    }

    @Test
    void soIsOneThatAListOfEverythingLacks() {
        update(COMPLETE, topic("a", 2, 1));

        assertOnlyCWasRemoved();
    }

    private void assertOnlyCWasRemoved() {
        assertThat(heard.get(0).removed().map(TopicState::name)).containsExactly("c");
        assertThat(cache.snapshot().topicNames().values()).containsExactly("a");
        assertThat(cache.snapshot().partitionCount()).isEqualTo(2);
    }

    private void update(int type, UpdateMetadataRequest.Topic... topics) {
        cache.update(UpdateMetadataRequest.builder()
                .type((byte) type)
                .topicStates(List.of(topics))
                .build());
    }

    private static UpdateMetadataRequest.Topic topic(String name, int partitions, int leader) {
        return new UpdateMetadataRequest.Topic(
                name,
                Uuid.random(new Random(name.hashCode())),
                IntStream.range(0, partitions)
                        .mapToObj(index -> UpdateMetadataRequest.Partition.builder()
                                .partitionIndex(index)
                                .leader(leader)
                                .build())
                        .toList());
    }
}
