package io.rookery.settings.principal;

import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.security.auth.kerberos.KerberosPrincipal;

/** The notation of sasl.kerberos.principal.to.local.rules, which is that of auth_to_local in krb5.conf. */
public final class KerberosRules {
    private static final String FORM = "DEFAULT|RULE:\\[(?<count>[12]):(?<format>[^\\]]*)](?:\\((?<filter>[^)]*)\\))?"
            + "(?:s/(?<from>[^/]*)/(?<to>[^/]*)/(?<all>g)?)?/?(?<case>[LU])?";
    private static final Pattern PRINCIPAL = Pattern.compile("([^/@]*)(?:/([^/@]*))?@([^/@]*)");
    private static final Pattern PLACE = Pattern.compile("\\$(\\d+)");

    private KerberosRules() {}

    public static Optional<UserRules> parse(String text) {
        return parse(text, KerberosRules::defaultRealm);
    }

    static Optional<UserRules> parse(String text, Supplier<String> defaultRealm) {
        return UserRules.parse(text, FORM, rule -> rule.group("count") == null ? ownRealm(defaultRealm) : rule(rule));
    }

    private static UserRules.Rule ownRealm(Supplier<String> defaultRealm) {
        return principal -> parts(principal)
                .filter(parts -> parts.get(0).equals(defaultRealm.get()))
                .map(parts -> parts.get(1));
    }

    private static UserRules.Rule rule(Matcher rule) {
        int count = Integer.parseInt(rule.group("count"));
        String format = rule.group("format");
        // A place past the count throws now, and not at somebody's login.
        fill(format, Collections.nCopies(count + 1, ""));
        Pattern filter = Pattern.compile(Objects.requireNonNullElse(rule.group("filter"), ".*"));
        UnaryOperator<String> substitution = substitution(rule);
        String flag = rule.group("case");
        return principal -> parts(principal)
                .filter(parts -> parts.size() == count + 1)
                .map(parts -> fill(format, parts))
                .filter(filter.asMatchPredicate())
                .map(substitution)
                // What is still a principal names no user, and later rules are not asked.
                .map(user -> user.contains("/") || user.contains("@") ? "" : UserRules.inCase(flag, user));
    }

    private static UnaryOperator<String> substitution(Matcher rule) {
        if (rule.group("from") == null) {
            return UnaryOperator.identity();
        }
        String to = rule.group("to");
        Pattern from = UserRules.patternFor(rule.group("from"), to);
        return rule.group("all") == null
                ? name -> from.matcher(name).replaceFirst(to)
                : name -> from.matcher(name).replaceAll(to);
    }

    private static String fill(String format, List<String> parts) {
        return PLACE.matcher(format)
                .replaceAll(place -> Matcher.quoteReplacement(parts.get(Integer.parseInt(place.group(1)))));
    }

    /** As a format numbers them: the realm, the name, and the instance if there is one. */
    private static Optional<List<String>> parts(String principal) {
        return Optional.of(PRINCIPAL.matcher(principal))
                .filter(Matcher::matches)
                .map(parts -> Stream.of(parts.group(3), parts.group(1), parts.group(2))
                        .filter(Objects::nonNull)
                        .toList());
    }

    /** The realm of a name that has none, by the machine's Kerberos settings; "" if they name none. */
    private static String defaultRealm() {
        try {
            return new KerberosPrincipal("anyone").getRealm();
        } catch (IllegalArgumentException noDefault) {
            return "";
        }
    }
}
