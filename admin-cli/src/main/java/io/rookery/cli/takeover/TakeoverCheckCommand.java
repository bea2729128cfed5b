package io.rookery.cli.takeover;

import io.rookery.broker.takeover.DataReview;
import io.rookery.broker.takeover.SettingsReview;
import io.rookery.broker.takeover.TakeoverFinding;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** {@code rookery takeover check}. */
@Command(
        name = "check",
        header =
                "List what works, what is ignored, which defaults differ and what blocks the takeover of a broker, and exit with 1 if anything blocks.",
        description =
                "It reads the settings, the log directories and ZooKeeper, and changes nothing. Run it on each broker's machine, as the broker's user; Kafka may be running.",
        footer = {"%nExample:", "  rookery takeover check /etc/kafka/server.properties"})
public final class TakeoverCheckCommand implements Callable<Integer> {
    @Mixin
    BrokerConfigFile broker;

    @Mixin
    Console console;

    @Override
    public Integer call() {
        SettingsReview review = broker.review();
        List<TakeoverFinding> findings = new ArrayList<>(review.findings());
        review.settings().ifPresent(settings -> findings.addAll(reviewData(settings)));
        findings.sort(Comparator.comparing(TakeoverFinding::verdict));

        var table = new Table("VERDICT", "SUBJECT", "FINDING");
        findings.forEach(finding ->
                table.add(finding.verdict().name().toLowerCase(Locale.ROOT), finding.subject(), finding.text()));
        long blocking = findings.stream()
                .filter(finding -> finding.verdict() == TakeoverFinding.Verdict.BLOCKS)
                .count();
        console.show(
                Json.object("ready", blocking == 0, "findings", table),
                table,
                blocking == 0
                        ? "Ready: Rookery can take this broker's place."
                        : "Not ready. Cure the " + Words.count(blocking, "blocking finding") + ", and check again.");
        return blocking == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private static List<TakeoverFinding> reviewData(BrokerSettings settings) {
        try {
            return BrokerConfigFile.ask(
                    settings,
                    registry ->
                            new DataReview(settings, new FileSystemDisk(), registry, new SecureRandom()).findings());
        } catch (StartupException unreachable) {
            return List.of(new TakeoverFinding(
                    TakeoverFinding.Verdict.BLOCKS, "ZooKeeper", String.valueOf(unreachable.getMessage())));
        }
    }
}
