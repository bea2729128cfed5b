package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeDamageRequest;
import io.rookery.protocol.message.DescribeDamageResponse;
import io.rookery.protocol.message.DescribeHealingRequest;
import io.rookery.protocol.message.DescribeHealingResponse;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** What the controller heals or holds back, and the damaged records of each broker. */
public final class HealingStatusView {
    record Shown(DescribeHealingResponse healing, List<BrokerDamage> damage) {}

    /** The ranges are null if the broker did not answer. */
    record BrokerDamage(int broker, @Nullable List<DescribeDamageResponse.Range> ranges) {}

    private HealingStatusView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "healing",
                visit -> visit.client()
                        .sendToController(DescribeHealingRequest.DEFAULT, 0)
                        .thenCompose(healing -> {
                            ConsoleException.check("show the healing", healing.errorCode(), healing.errorMessage());
                            return damage(visit.client().impatient()).thenApply(damage -> new Shown(healing, damage));
                        }));
    }

    private static CompletionStage<List<BrokerDamage>> damage(VisitorClient client) {
        return Stages.all(client.metadata().snapshot().brokers().keySet().stream()
                .sorted()
                .map(broker -> client.ask(broker, DescribeDamageRequest.DEFAULT, 0)
                        .thenApply(answer -> new BrokerDamage(
                                broker,
                                answer.filter(found -> found.errorCode() == ErrorCode.NONE)
                                        .map(DescribeDamageResponse::ranges)
                                        .orElse(null))))
                .toList());
    }
}
