package io.rookery.settings;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names by which Kafka 3.9 knows itself and earlier releases. It does not start on any other. */
final class KafkaReleases {
    static final ValueType<String> NAME =
            ValueTypes.text().where(KafkaReleases::isKnown, "a release of Kafka, such as 3.0 or 2.8-IV1");

    /** Each release with the last of its internal versions, which count from 0. */
    private static final List<String> LATEST = List.of("""
            0.8.0 0.8.1 0.8.2 0.9.0 0.10.0-IV1 0.10.1-IV2 0.10.2-IV0 0.11.0-IV2 1.0-IV0 1.1-IV0
            2.0-IV1 2.1-IV2 2.2-IV1 2.3-IV1 2.4-IV1 2.5-IV0 2.6-IV0 2.7-IV2 2.8-IV1
            3.0-IV1 3.1-IV0 3.2-IV0 3.3-IV3 3.4-IV0 3.5-IV2 3.6-IV2 3.7-IV4 3.8-IV0 3.9-IV0 4.0-IV1
            """.strip().split("\\s+"));

    private static final String UNRELEASED = "4.0";

    /** What follows a further dot, such as a patch number, does not count. */
    private static final Pattern FORM =
            Pattern.compile("(?<release>(0\\.)?\\d+\\.\\d+)(?<internal>-IV\\d)?(\\.+[^.].*)?", Pattern.DOTALL);

    private KafkaReleases() {}

    private static boolean isKnown(String name) {
        Matcher parts = FORM.matcher(name);
        if (!parts.matches()) {
            return false;
        }
        String release = parts.group("release");
        String internal = parts.group("internal");
        return LATEST.stream()
                .anyMatch(latest -> internal == null
                        ? !release.equals(UNRELEASED) && (latest.equals(release) || latest.startsWith(release + "-"))
                        : latest.startsWith(release + "-") && latest.compareTo(release + internal) >= 0);
    }
}
