//! A block or an edge dominates what cannot be reached without it.

use fastrand::Rng;
use lapidary_ir::{Block, Body, DomTree, Edge, NewOp, Opcode, Point, Type};

/// A graph with loops, irreducible ones included, repeated edges and unreachable blocks.
fn random_graph(random: &mut Rng) -> (Body, Vec<Block>) {
    let mut body = crate::empty_body();
    let blocks: Vec<Block> =
        (0..random.usize(2..24)).map(|_| body.append_block(Body::ROOT)).collect();
    for (index, &block) in blocks.iter().enumerate() {
        let branch =
            body.insert(Point::End(block), NewOp::new(Opcode::INDIRECTBR, Type::VOID, &[]));
        for _ in 0..random.usize(1..=3) {
            // Edges to the next block make the tree deep.
            let target = if random.bool() { index + 1 } else { random.usize(1..=blocks.len()) };
            blocks
                .get(target)
                .into_iter()
                .for_each(|&target| _ = body.add_edge(branch, target, &[]));
        }
    }
    (body, blocks)
}

fn reached(body: &Body, may_take: impl Fn(Edge) -> bool) -> Vec<Block> {
    let mut found = Vec::from_iter(body.entry_of(Body::ROOT));
    let mut next = 0;
    while let Some(&block) = found.get(next) {
        for &edge in body.edges_out(block) {
            if may_take(edge) && !found.contains(&body.target(edge)) {
                found.push(body.target(edge));
            }
        }
        next += 1;
    }
    found
}

#[test]
fn the_tree_agrees_with_reachability() {
    for seed in 0..500 {
        let (body, blocks) = random_graph(&mut Rng::with_seed(seed));
        let (tree, reachable) = (DomTree::new(&body), reached(&body, |_| true));
        for &above in &blocks {
            assert_eq!(tree.is_reachable(above), reachable.contains(&above), "seed {seed}");
            let without = reached(&body, |edge| body.source(edge) != above);
            for &below in &blocks {
                let expected =
                    reachable.contains(&below) && (above == below || !without.contains(&below));
                assert_eq!(tree.dominates(above, below), expected, "seed {seed}");
            }
        }
        for &edge in reachable.iter().flat_map(|&block| body.edges_out(block)) {
            let without = reached(&body, |other| other != edge);
            for &below in &reachable {
                let expected = !without.contains(&below);
                assert_eq!(tree.edge_dominates(&body, edge, below), expected, "seed {seed}");
            }
        }
    }
}

#[test]
fn its_other_answers_follow_from_dominance() {
    for seed in 0..500 {
        let (body, _) = random_graph(&mut Rng::with_seed(seed));
        let tree = DomTree::new(&body);
        let order = tree.preorder();
        let position = |block| tree.reverse_postorder().iter().position(|&other| other == block);
        assert_eq!(order.len(), reached(&body, |_| true).len(), "seed {seed}");
        for (index, &block) in order.iter().enumerate() {
            let above: Vec<Block> = order[..index]
                .iter()
                .copied()
                .filter(|&other| tree.dominates(other, block))
                .collect();
            assert_eq!(tree.parent(block), above.last().copied(), "seed {seed}");
            assert_eq!(tree.depth(block) as usize, above.len(), "seed {seed}");
            assert!(above.iter().all(|&other| position(other) < position(block)), "seed {seed}");
            let children = order.iter().copied().filter(|&child| tree.parent(child) == Some(block));
            assert!(tree.children(block).eq(children), "seed {seed}");
            for &other in order {
                let is_common =
                    |&&top: &&Block| tree.dominates(top, block) && tree.dominates(top, other);
                let lowest = order.iter().rfind(is_common).copied();
                assert_eq!(Some(tree.common_dominator(block, other)), lowest, "seed {seed}");
            }
        }
    }
}
