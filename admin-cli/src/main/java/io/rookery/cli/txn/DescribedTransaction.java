package io.rookery.cli.txn;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.console.CommandException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;

/** What a coordinator says of a transactional id. */
record DescribedTransaction(String id, TransactionDescription description) {
    static final Set<TransactionState> OPEN =
            Set.of(TransactionState.ONGOING, TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT);

    static DescribedTransaction read(AdminConnection connection, String id) {
        return readAll(connection, List.of(id)).stream()
                .findFirst()
                .orElseThrow(() -> new CommandException(
                        "There is no transactional id '" + id + "'. 'rookery txn list' shows those that there are."));
    }

    /** Those of these ids that exist, in the order given. */
    static List<DescribedTransaction> readAll(AdminConnection connection, List<String> ids) {
        var answers = connection.admin().describeTransactions(ids);
        return ids.stream()
                .flatMap(id -> connection
                        .awaitUnless(
                                TransactionalIdNotFoundException.class,
                                answers.description(id),
                                "describe transaction '" + id + "'")
                        .map(description -> new DescribedTransaction(id, description))
                        .stream())
                .toList();
    }

    String state() {
        return description.state().toString();
    }

    /** Empty unless it is open. The start is by the coordinator's clock. */
    Optional<Long> openMillis() {
        return OPEN.contains(description.state())
                ? description.transactionStartTimeMs().stream()
                        .mapToObj(start -> Math.max(0, System.currentTimeMillis() - start))
                        .findFirst()
                : Optional.empty();
    }
}
