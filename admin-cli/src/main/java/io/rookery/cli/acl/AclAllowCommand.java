package io.rookery.cli.acl;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import org.apache.kafka.common.acl.AclPermissionType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "allow",
        header = "Allow a principal operations on resources.",
        footer = {
            "%nExample:",
            "  rookery acl allow alice read --topic orders --group billing",
            "  rookery acl allow bob write create --topic team- --prefix"
        })
final class AclAllowCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    AclAddition addition;

    @Override
    public void run() {
        addition.apply(AclPermissionType.ALLOW, cluster, console);
    }
}
