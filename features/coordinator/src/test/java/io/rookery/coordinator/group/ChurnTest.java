package io.rookery.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Members of both protocols come and go, while answers are lost, writes fail and the coordinator moves. */
class ChurnTest {
    @Property(tries = 100, seed = "1")
    void noPartitionEverHasTwoOwnersAndInTheEndEachHasOne(@ForAll long seed) {
        var fixture = new GroupFixture(seed);
        Random random = fixture.simulation.random();
        List<Participant> clients = new ArrayList<>(List.of(newClient(fixture, 0)));
        int partitions = 4;
        for (int event = 1; event <= 400; event++) {
            Participant client = clients.get(random.nextInt(clients.size()));
            switch (random.nextInt(50)) {
                case 0, 1 -> clients.add(newClient(fixture, event));
                case 2, 3 -> {
                    if (clients.size() > 1) {
                        clients.remove(client);
                        client.leave();
                    }
                }
                case 4 -> fixture.failOver();
                case 5 -> fixture.log.hold();
                case 6 -> fixture.log.timeOut();
                case 7, 8, 9 -> fixture.log.replicate();
                case 10, 11 -> {
                    if (client instanceof ConsumerClient consumer) {
                        consumer.stepAndLoseTheAnswer();
                    }
                }
                case 12 -> {
                    // In a classic group, it is the leader's business to notice new partitions.
                    if (clients.stream().allMatch(ConsumerClient.class::isInstance)) {
                        fixture.setTopic("orders", ++partitions);
                    }
                }
                default -> client.step();
            }
            fixture.simulation.runReady();
            assertThat(owned(clients)).as("after event %d", event).doesNotHaveDuplicates();
        }

        fixture.log.replicate();
        fixture.pass(2 * GroupFixture.REBALANCE_MILLIS, () -> clients.forEach(Participant::step));

        assertThat(owned(clients)).doesNotHaveDuplicates().hasSize(partitions);
        assertThat(fixture.state()).isEqualTo("Stable");
        assertThat(fixture.memberIds()).hasSameSizeAs(clients);
    }

    private static Participant newClient(GroupFixture fixture, int number) {
        Random random = fixture.simulation.random();
        if (random.nextBoolean()) {
            var consumer = new ConsumerClient(fixture, "member-" + number);
            consumer.assignor = random.nextInt(4) == 0 ? "range" : null;
            return consumer;
        }
        var classic = new ClassicClient(fixture);
        classic.cooperative = random.nextBoolean();
        return classic;
    }

    private static List<TopicPartition> owned(List<Participant> clients) {
        return clients.stream().flatMap(client -> client.owned().stream()).toList();
    }
}
