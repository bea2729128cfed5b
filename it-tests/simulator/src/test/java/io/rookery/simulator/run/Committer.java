package io.rookery.simulator.run;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Commits rising offsets, and reads each back a while later. */
final class Committer extends Workload {
    private static final int VERSION = 8;

    private final GroupOffset offset;
    // A commit that got no answer can arrive after a later one, and no broker could tell.
    private final Set<Long> strays = new HashSet<>();
    private long committed = GroupOffset.NONE;

    Committer(RunContext stage) {
        super(stage, "committer");
        offset = new GroupOffset(stage, client);
    }

    @Override
    void start() {
        int lostBefore = client.lostRequests();
        var next = OffsetCommitRequest.Partition.builder()
                .partitionIndex(GroupOffset.PARTITION.partition())
                .committedOffset(committed + 1)
                .build();
        var request = OffsetCommitRequest.builder()
                .groupId(client.name())
                .topics(List.of(new OffsetCommitRequest.Topic(GroupOffset.PARTITION.topic(), Uuid.ZERO, List.of(next))))
                .build();
        client.insist(offset.coordinator(), () -> request, VERSION, Committer::error, response -> {
            client.require(error(response));
            committed++;
            if (client.lostRequests() > lostBefore) {
                strays.add(committed);
            }
            client.pause(800, () -> offset.fetch(this::check));
        });
    }

    private void check(long fetched) {
        if (fetched != committed && !strays.contains(fetched)) {
            throw new Violation("The committed offset went from %d to %d", committed, fetched);
        }
        nextRound(20, this::start);
    }

    private static ErrorCode error(OffsetCommitResponse response) {
        return response.topics().get(0).partitions().get(0).errorCode();
    }
}
