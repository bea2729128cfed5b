package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.text;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Who may do what, and how much. */
public final class AccessSettings {
    static final String ACL_AUTHORIZER = "kafka.security.authorizer.AclAuthorizer";

    public static final Setting<Boolean> AUTHORIZER = broker(
            "authorizer.class.name",
            ValueTypes.className()
                    .optional()
                    .map(Optional::isPresent)
                    .reportedAs(DataType.STRING)
                    .describedAs("empty, " + ACL_AUTHORIZER + ", or the full name of a plug-in's class"),
            "",
            "Switches ACLs on, or has a plug-in decide. While it is empty, everybody may do everything.");
    public static final Setting<List<String>> SUPER_USERS = broker(
            "super.users",
            text().map(AccessSettings::principals)
                    .where(
                            principals -> principals.stream().allMatch(principal -> principal.indexOf(':') > 0),
                            "principals such as User:admin, with semicolons between them"),
            "",
            "Those whom no ACL binds. The brokers' own principals belong here.");
    public static final Setting<Boolean> ALLOW_WITHOUT_ACLS = broker(
            "allow.everyone.if.no.acl.found",
            flag(),
            false,
            "Whether everybody may use a resource that no ACL covers.");
    public static final Setting<Integer> QUOTA_WINDOWS = broker(
            "quota.window.num", integers(1), 11, "Over how many windows a client's use of its quota is measured.");
    public static final Setting<Integer> QUOTA_WINDOW_SECONDS =
            broker("quota.window.size.seconds", integers(1), 1, "The length of each of those windows.");

    public static final Setting<Integer> MUTATION_WINDOWS = broker(
            "controller.quota.window.num",
            integers(1),
            11,
            "For how many windows an unused controller_mutation_rate accrues.");
    public static final Setting<Integer> MUTATION_WINDOW_SECONDS =
            broker("controller.quota.window.size.seconds", integers(1), 1, "The length of each of those windows.");

    private AccessSettings() {}

    private static List<String> principals(String text) {
        return Stream.of(text.split(";"))
                .map(String::strip)
                .filter(principal -> !principal.isEmpty())
                .toList();
    }
}
