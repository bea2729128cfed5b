package io.rookery.settings.principal;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The notation of ssl.principal.mapping.rules. */
public final class SubjectRules {
    private static final String PART = "(?:\\\\.|[^\\\\/])*+";
    private static final String FORM =
            "DEFAULT|RULE:(?<pattern>" + PART + ")/(?<replacement>" + PART + ")/(?<case>[LU])?";

    private SubjectRules() {}

    public static Optional<UserRules> parse(String text) {
        return UserRules.parse(text, FORM, SubjectRules::rule);
    }

    private static UserRules.Rule rule(Matcher parts) {
        if (parts.group("pattern") == null) {
            return Optional::of;
        }
        String replacement = parts.group("replacement");
        Pattern pattern = UserRules.patternFor(parts.group("pattern"), replacement);
        String flag = parts.group("case");
        return subject -> Optional.of(pattern.matcher(subject))
                .filter(Matcher::matches)
                .map(match -> UserRules.inCase(flag, match.replaceAll(replacement)));
    }
}
