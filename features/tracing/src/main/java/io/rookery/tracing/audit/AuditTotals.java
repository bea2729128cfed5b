package io.rookery.tracing.audit;

import io.rookery.protocol.message.AuditTopicResponse;
import io.rookery.protocol.message.AuditTopicResponse.Finding;
import io.rookery.protocol.message.AuditTopicResponse.GroupPeriod;
import io.rookery.protocol.message.AuditTopicResponse.Period;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds counts up by period and group: those of partitions on a broker, and those of steps in a client. */
public final class AuditTotals {
    private static final int MAX_FINDINGS = 1000;

    private final Map<Long, Period> periods = new TreeMap<>();
    private final Map<String, Map<Long, GroupPeriod>> groups = new TreeMap<>();
    private final List<Finding> findings = new ArrayList<>();
    private final Set<String> caveats = new LinkedHashSet<>();

    public void add(AuditTopicResponse step) {
        step.periods().forEach(this::add);
        step.groups().forEach(this::add);
        step.findings().forEach(this::add);
        caveats.addAll(step.caveats());
    }

    void add(Period more) {
        periods.merge(
                more.startMs(),
                more,
                (one, other) -> new Period(
                        one.startMs(),
                        one.stored() + other.stored(),
                        one.aborted() + other.aborted(),
                        one.expired() + other.expired()));
    }

    void add(GroupPeriod more) {
        groups.computeIfAbsent(more.group(), group -> new TreeMap<>())
                .merge(
                        more.startMs(),
                        more,
                        (one, other) -> new GroupPeriod(
                                one.group(),
                                one.startMs(),
                                one.committed() + other.committed(),
                                one.readAgain() + other.readAgain(),
                                one.skipped() + other.skipped(),
                                one.removed() + other.removed(),
                                one.unknown() + other.unknown()));
    }

    void add(Finding next) {
        Finding last = findings.isEmpty() ? null : findings.get(findings.size() - 1);
        if (last != null && isContinued(last, next)) {
            findings.set(
                    findings.size() - 1,
                    last.toBuilder()
                            .lastOffset(next.lastOffset())
                            .records(last.records() + next.records())
                            .build());
            return;
        }
        findings.add(next);
        if (findings.size() > MAX_FINDINGS) {
            // What is only unknown gives way to what was missed.
            int unknown = findings.stream().map(Finding::kind).toList().lastIndexOf("unknown");
            findings.remove(unknown < 0 ? MAX_FINDINGS : unknown);
            caveats.add("Only %d findings are listed. The counts include all.".formatted(MAX_FINDINGS));
        }
    }

    void addCaveat(String caveat) {
        caveats.add(caveat);
    }

    public AuditTopicResponse.Builder answer() {
        return AuditTopicResponse.builder()
                .periods(List.copyOf(periods.values()))
                .groups(groups.values().stream()
                        .flatMap(byPeriod -> byPeriod.values().stream())
                        .toList())
                .findings(findings.stream()
                        .sorted(Comparator.comparingLong(Finding::timeMs))
                        .toList())
                .caveats(List.copyOf(caveats));
    }

    private static boolean isContinued(Finding last, Finding next) {
        return last.lastOffset() + 1 == next.firstOffset()
                && last.partitionIndex() == next.partitionIndex()
                && last.group().equals(next.group())
                && last.text().equals(next.text())
                && (last.timeMs() == next.timeMs() || last.kind().equals("unknown"));
    }
}
