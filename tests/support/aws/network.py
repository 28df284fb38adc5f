"""Whether the templates' security groups and routes let a part reach a service."""


def rules(templates, group, direction):
    inline = templates.of("EC2::SecurityGroup")[group].get(f"SecurityGroup{direction}", [])
    apart = templates.of(f"EC2::SecurityGroup{direction}").values()
    return inline + [rule for rule in apart if rule["GroupId"] == group]


def opens(templates, groups, direction, port, peers):
    return any(
        (rule["IpProtocol"] == "tcp" and rule["FromPort"] <= port <= rule["ToPort"])
        and {rule.get(f"{end}SecurityGroupId") for end in ("Source", "Destination")}.union(
            [rule.get("CidrIp")]
        ).intersection(peers)
        for group in groups
        for rule in rules(templates, group, direction)
    )


def default_route(templates, subnet):
    links = templates.of("EC2::SubnetRouteTableAssociation").values()
    (table,) = [link["RouteTableId"] for link in links if link["SubnetId"] == subnet]
    routes = [each for each in templates.of("EC2::Route").values() if each["RouteTableId"] == table]
    return next((each for each in routes if each["DestinationCidrBlock"] == "0.0.0.0/0"), {})


def reaches(templates, part, service):
    subnets = templates.of("EC2::Subnet")
    if service == "rds-db":
        cluster = templates.only("RDS::DBCluster")
        theirs, port = cluster["VpcSecurityGroupIds"], cluster["Port"]
        both = [*part.subnets, *templates.only("RDS::DBSubnetGroup")["SubnetIds"]]
        return (
            len({subnets[each]["VpcId"] for each in both}) == 1
            and opens(templates, part.groups, "Egress", port, theirs)
            and opens(templates, theirs, "Ingress", port, part.groups)
        )
    nats = templates.of("EC2::NatGateway")
    return not part.subnets or (
        opens(templates, part.groups, "Egress", 443, ["0.0.0.0/0"])
        and all(
            (nat := default_route(templates, subnet).get("NatGatewayId"))
            and "GatewayId" in default_route(templates, nats[nat]["SubnetId"])
            for subnet in part.subnets
        )
    )
