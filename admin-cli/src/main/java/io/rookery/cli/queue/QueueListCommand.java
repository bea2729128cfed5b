package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import io.rookery.cli.group.DescribedShareGroup;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import java.util.Optional;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.GroupType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "list",
        header = "List the queues, with their jobs.",
        description = "Every share group is listed. The columns are those of 'rookery queue describe'.",
        footer = {"%nExample:", "  rookery queue list"})
final class QueueListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        var table = new Table("NAME", "TOPICS", "WORKERS", "WAITING", "HELD", "BACKING-OFF", "DEAD", "OLDEST-SECONDS");
        try (AdminConnection connection = cluster.connect()) {
            connection.await(connection.admin().listGroups().all(), "list the queues").stream()
                    .filter(group -> group.type().equals(Optional.of(GroupType.SHARE)))
                    .map(GroupListing::groupId)
                    .sorted()
                    .flatMap(name -> DescribedShareGroup.read(connection, name).stream())
                    .map(group -> DescribedQueue.of(connection, group))
                    .forEach(queue -> table.add(
                            queue.group().name(),
                            queue.topics(),
                            queue.group().members(),
                            queue.total(DescribeSharePartitionsResponse.Partition::waiting),
                            queue.total(DescribeSharePartitionsResponse.Partition::held),
                            queue.total(DescribeSharePartitionsResponse.Partition::backingOff),
                            queue.total(DescribeSharePartitionsResponse.Partition::dead),
                            queue.oldestSeconds()));
        }
        console.show(table);
    }
}
