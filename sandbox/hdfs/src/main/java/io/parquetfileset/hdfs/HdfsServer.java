package io.parquetfileset.hdfs;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;

/**
 * A one-node HDFS on loopback. Arguments: its folder, its RPC and HTTP ports and, for Kerberos, the KDC's port. The user
 * {@code nifi}, and without Kerberos the JVM's own, may act as {@code analyst} and {@code guest}.
 */
public final class HdfsServer {
    private static final String REALM = "SANDBOX.TEST";

    private HdfsServer() {}

    public static void main(String[] arguments) throws IOException, KrbException, InterruptedException {
        File folder = new File(arguments[0]);
        Configuration settings = new Configuration();
        for (String proxy : List.of("nifi", System.getProperty("user.name"))) {
            settings.set("hadoop.proxyuser." + proxy + ".hosts", "*");
            settings.set("hadoop.proxyuser." + proxy + ".users", "analyst,guest");
        }
        settings.set("hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping");
        if (arguments.length > 3) {
            secure(settings, folder, Integer.parseInt(arguments[3]));
        }
        try (MiniDFSCluster cluster = new MiniDFSCluster.Builder(settings, new File(folder, "dfs"))
                .nameNodePort(Integer.parseInt(arguments[1]))
                .nameNodeHttpPort(Integer.parseInt(arguments[2]))
                .build()) {
            cluster.getFileSystem().setPermission(new org.apache.hadoop.fs.Path("/"), new FsPermission("777"));
            org.apache.hadoop.fs.FileSystem.mkdirs(
                    cluster.getFileSystem(), new org.apache.hadoop.fs.Path("/private"), new FsPermission("700"));
            cluster.getFileSystem().setOwner(new org.apache.hadoop.fs.Path("/private"), "analyst", "analyst");
            System.out.println("READY");
            new CountDownLatch(1).await();
        }
    }

    private static void secure(Configuration settings, File folder, int port) throws KrbException {
        SimpleKdcServer kdc = new SimpleKdcServer();
        kdc.setWorkDir(folder);
        kdc.setKdcHost("localhost");
        kdc.setKdcRealm(REALM);
        kdc.setKdcTcpPort(port);
        kdc.setAllowUdp(false);
        kdc.init();
        kdc.start();
        File keytab = new File(folder, "all.keytab");
        kdc.createAndExportPrincipals(keytab, "hdfs/localhost", "HTTP/localhost", "hive/localhost", "nifi");
        for (String daemon : List.of("namenode", "datanode")) {
            settings.set("dfs." + daemon + ".kerberos.principal", "hdfs/localhost@" + REALM);
            settings.set("dfs." + daemon + ".keytab.file", keytab.getPath());
        }
        Map.of(
                        "hadoop.security.authentication",
                        "kerberos",
                        "dfs.web.authentication.kerberos.principal",
                        "HTTP/localhost@" + REALM,
                        "dfs.block.access.token.enable",
                        "true",
                        "dfs.data.transfer.protection",
                        "authentication",
                        "ignore.secure.ports.for.testing",
                        "true")
                .forEach(settings::set);
        settings.set("hadoop.http.filter.initializers", "org.apache.hadoop.hdfs.web.AuthFilterInitializer");
        settings.set("hadoop.http.authentication.type", "kerberos");
        settings.set("hadoop.http.authentication.kerberos.principal", "HTTP/localhost@" + REALM);
        settings.set("hadoop.http.authentication.kerberos.keytab", keytab.getPath());
        UserGroupInformation.setConfiguration(settings);
    }
}
