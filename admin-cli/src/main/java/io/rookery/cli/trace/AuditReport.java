package io.rookery.cli.trace;

import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.AuditTopicResponse.Finding;
import io.rookery.protocol.message.AuditTopicResponse.GroupPeriod;
import io.rookery.protocol.message.AuditTopicResponse.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** An audit's totals, for a person and for a script. */
record AuditReport(AuditTopicResponse totals) {
    long missed() {
        return totals.groups().stream()
                .mapToLong(period -> period.skipped() + period.removed())
                .sum();
    }

    /** The time is a number for a script, and text for a person. */
    Table stored(LongFunction<Object> time) {
        var table = new Table("FROM", "STORED", "ABORTED", "EXPIRED");
        for (Period period : totals.periods()) {
            table.add(time.apply(period.startMs()), period.stored(), period.aborted(), period.expired());
        }
        return table;
    }

    Table groups(LongFunction<Object> time) {
        var table = new Table("GROUP", "FROM", "COMMITTED", "READ-AGAIN", "SKIPPED", "REMOVED-UNREAD", "UNKNOWN");
        for (GroupPeriod period : totals.groups()) {
            table.add(
                    period.group(),
                    time.apply(period.startMs()),
                    period.committed(),
                    period.readAgain(),
                    period.skipped(),
                    period.removed(),
                    period.unknown());
        }
        return table;
    }

    Table findings(LongFunction<Object> time) {
        var table = new Table("TIME", "GROUP", "KIND", "PARTITION", "FIRST-OFFSET", "LAST-OFFSET", "RECORDS", "REASON");
        for (Finding finding : totals.findings()) {
            table.add(
                    time.apply(finding.timeMs()),
                    finding.group(),
                    finding.kind(),
                    finding.partitionIndex(),
                    finding.firstOffset(),
                    finding.lastOffset(),
                    finding.records(),
                    finding.text());
        }
        return table;
    }

    List<Object> paragraphs() {
        List<Object> paragraphs = new ArrayList<>();
        paragraphs.add(totals.periods().isEmpty() ? "Nothing was stored in that time." : stored(ShownTime::minute));
        Stream.of(groups(ShownTime::minute), findings(ShownTime::exact))
                .filter(table -> table.size() > 0)
                .forEach(paragraphs::add);
        paragraphs.addAll(totals.caveats());
        paragraphs.add(conclusion());
        return paragraphs;
    }

    private String conclusion() {
        long unknown = totals.groups().stream().mapToLong(GroupPeriod::unknown).sum();
        if (missed() > 0) {
            return "Groups have missed %s.".formatted(Words.count(missed(), "record"));
        }
        return unknown > 0 || !totals.caveats().isEmpty()
                ? "No group is known to have missed a record."
                : "No group has missed a record.";
    }
}
