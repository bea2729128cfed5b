package io.rookery.cli.acl;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import org.apache.kafka.common.acl.AclPermissionType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "deny",
        header = "Deny a principal operations on resources, whatever allows them.",
        footer = {"%nExample:", "  rookery acl deny bob all --topic team-wages"})
final class AclDenyCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    AclAddition addition;

    @Override
    public void run() {
        addition.apply(AclPermissionType.DENY, cluster, console);
    }
}
