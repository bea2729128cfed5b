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
        var rig = new Rig(seed);
        Random random = rig.simulation.random();
        List<Participant> clients = new ArrayList<>(List.of(newClient(rig, 0)));
        int partitions = 4;
        for (int event = 1; event <= 400; event++) {
            Participant client = clients.get(random.nextInt(clients.size()));
            switch (random.nextInt(50)) {
                case 0, 1 -> clients.add(newClient(rig, event));
                case 2, 3 -> {
                    if (clients.size() > 1) {
                        clients.remove(client);
                        client.leave();
                    }
                }
                case 4 -> rig.failOver();
                case 5 -> rig.log.hold();
                case 6 -> rig.log.timeOut();
                case 7, 8, 9 -> rig.log.replicate();
                case 10, 11 -> {
                    if (client instanceof ConsumerClient consumer) {
                        consumer.stepAndLoseTheAnswer();
                    }
                }
                case 12 -> {
                    // In a classic group, it is the leader's business to notice new partitions.
                    if (clients.stream().allMatch(ConsumerClient.class::isInstance)) {
                        rig.setTopic("orders", ++partitions);
                    }
                }
                default -> client.step();
            }
            rig.simulation.runReady();
            assertThat(owned(clients)).as("after event %d", event).doesNotHaveDuplicates();
        }

        rig.log.replicate();
        rig.pass(2 * Rig.REBALANCE_MILLIS, () -> clients.forEach(Participant::step));

        assertThat(owned(clients)).doesNotHaveDuplicates().hasSize(partitions);
        assertThat(rig.state()).isEqualTo("Stable");
        assertThat(rig.memberIds()).hasSameSizeAs(clients);
    }

    private static Participant newClient(Rig rig, int number) {
        Random random = rig.simulation.random();
        if (random.nextBoolean()) {
            var consumer = new ConsumerClient(rig, "member-" + number);
            consumer.assignor = random.nextInt(4) == 0 ? "range" : null;
            return consumer;
        }
        var classic = new ClassicClient(rig);
        classic.cooperative = random.nextBoolean();
        return classic;
    }

    private static List<TopicPartition> owned(List<Participant> clients) {
        return clients.stream().flatMap(client -> client.owned().stream()).toList();
    }
}
