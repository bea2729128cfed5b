package io.rookery.security.quota;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import io.rookery.runtime.TokenBucket;
import io.rookery.settings.AccessSettings;
import io.rookery.settings.ClusterSettings;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/**
 * Holds clients to {@code controller_mutation_rate}. A topic is admitted whole while its client's allowance is not
 * overdrawn, so no topic is too large for ever. Any thread may call it.
 */
final class MutationQuotas {
    private static final int MAX_ACCOUNTS = 10_000;

    private record Allowance(TokenBucket bucket, double perSecond) {}

    private final BrokerContext context;
    private final Map<QuotaLimit, Allowance> allowances = new ConcurrentHashMap<>();

    MutationQuotas(BrokerContext context) {
        this.context = context;
    }

    /** @param pause stops the reading of the connection, for a client that cannot be refused */
    CompletionStage<Reply> serve(
            QuotaLimit limit, RequestContext call, Request<?> request, Session session, LongConsumer pause) {
        TopicMutations mutations = TopicMutations.of(
                        request,
                        call.version(),
                        context.metadata().snapshot(),
                        context.settings().get(ClusterSettings.DEFAULT_PARTITIONS))
                .orElse(null);
        if (mutations == null) {
            return session.handle(call, request);
        }
        Allowance allowance = allowanceOf(limit);
        var admitted = mutations.partitions().subList(0, admit(mutations, allowance));
        if (admitted.isEmpty()) {
            return completedFuture(answer(mutations.completed().apply(Optional.empty(), 0), allowance));
        }
        return session.handle(call, mutations.limited().apply(admitted.size())).thenApply(reply -> {
            if (!(reply instanceof Reply.Answer answer)) {
                return reply;
            }
            Set<String> changed = TopicMutations.changedBy(answer.response());
            admitted.stream()
                    .filter(topic -> !changed.contains(topic.getKey()))
                    .forEach(topic -> take(allowance, -topic.getValue()));
            if (!mutations.isStrict()) {
                pause.accept(debtMillis(allowance));
            }
            return answer(mutations.completed().apply(Optional.of(answer.response()), admitted.size()), allowance);
        });
    }

    void closeIdle() {
        allowances.values().removeIf(allowance -> allowance.bucket().isFull(allowance.perSecond(), now()));
    }

    private int admit(TopicMutations mutations, Allowance allowance) {
        int count = 0;
        while (count < mutations.partitions().size() && (!mutations.isStrict() || debtMillis(allowance) == 0)) {
            take(allowance, mutations.partitions().get(count++).getValue());
        }
        return count;
    }

    /** Clients choose their ids, so beyond a bound those of one user share an allowance. */
    private Allowance allowanceOf(QuotaLimit limit) {
        QuotaLimit.Account account = limit.account();
        boolean hasRoom = allowances.containsKey(limit)
                || (allowances.size() < MAX_ACCOUNTS && account.clientId().length() <= QuotaUsages.LONGEST_CLIENT_ID);
        long burstMillis = 1000L
                * context.settings().get(AccessSettings.MUTATION_WINDOWS)
                * context.settings().get(AccessSettings.MUTATION_WINDOW_SECONDS);
        return allowances.computeIfAbsent(
                hasRoom
                        ? limit
                        : new QuotaLimit(new QuotaLimit.Account(account.key(), account.user(), ""), limit.perSecond()),
                opened -> new Allowance(new TokenBucket(burstMillis), limit.perSecond()));
    }

    private Reply answer(Response response, Allowance allowance) {
        return new Reply.Answer(response.throttledFor((int) Math.min(Integer.MAX_VALUE, debtMillis(allowance))));
    }

    private void take(Allowance allowance, int partitions) {
        allowance.bucket().take(partitions, allowance.perSecond(), now());
    }

    private long debtMillis(Allowance allowance) {
        return allowance.bucket().debtMillis(allowance.perSecond(), now());
    }

    private long now() {
        return context.environment().clock().monotonicMillis();
    }
}
