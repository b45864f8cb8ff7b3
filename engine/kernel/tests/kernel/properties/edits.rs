//! Sound models as trees of blocks, and the edits that people make to them, each with the plan that they would write.

use fastrand::Rng;

use crate::fixture::*;

#[derive(Clone)]
pub struct Block {
    number: usize,
    shape: Shape,
    /// A parallel block or a choice has two or more, and a subprocess has one.
    branches: Vec<Vec<Block>>,
    has_reminder: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Task,
    Job,
    Timer,
    Parallel,
    Choice,
    Subprocess,
    Loop,
}

impl Block {
    fn id(&self) -> String {
        let stem = match self.shape {
            Shape::Task => "task",
            Shape::Job => "job",
            Shape::Timer => "pause",
            Shape::Parallel => "fork",
            Shape::Choice => "xor",
            Shape::Subprocess | Shape::Loop => "part",
        };
        format!("{stem}{}", self.number)
    }
}

pub struct Editor<'a> {
    random: &'a mut Rng,
    blocks: usize,
    /// Entries for the plan, of which some may have been overtaken by later edits.
    pub wishes: Vec<Json>,
}

impl<'a> Editor<'a> {
    pub fn new(random: &'a mut Rng) -> Self {
        Editor { random, blocks: 0, wishes: Vec::new() }
    }

    pub fn sequence(&mut self, depth: u32) -> Vec<Block> {
        (0..self.random.usize(1..=depth as usize + 1)).map(|_| self.any_block(depth)).collect()
    }

    fn any_block(&mut self, depth: u32) -> Block {
        use Shape::*;
        if depth == 0 || self.random.bool() {
            return self.step();
        }
        let shapes = [(Parallel, 2), (Parallel, 3), (Choice, 2), (Subprocess, 1), (Subprocess, 1), (Loop, 1)];
        let (shape, branches) = self.random.choice(shapes).unwrap();
        let branches = (0..branches).map(|_| self.sequence(depth - 1)).collect();
        self.block(shape, branches)
    }

    fn step(&mut self) -> Block {
        let shape = self.random.choice([Shape::Task, Shape::Task, Shape::Task, Shape::Job, Shape::Timer]).unwrap();
        self.block(shape, Vec::new())
    }

    fn block(&mut self, shape: Shape, branches: Vec<Vec<Block>>) -> Block {
        self.blocks += 1;
        Block { number: self.blocks, shape, branches, has_reminder: self.random.u32(..5) == 0 }
    }

    pub fn edit(&mut self, sequence: &mut Vec<Block>) {
        let at = self.random.usize(..sequence.len());
        let (id, shape, branches) = (sequence[at].id(), sequence[at].shape, sequence[at].branches.len());
        if branches > 0 && self.random.bool() {
            let branch = self.random.usize(..branches);
            return self.edit(&mut sequence[at].branches[branch]);
        }
        match self.random.u32(..10) {
            0 if sequence.len() > 1 => {
                sequence.remove(at);
                let next = sequence.get(at).map(|next| json!({"move": {&id: next.id()}}));
                self.wishes.push(next.unwrap_or(json!({"cancel": [id]})));
            }
            1 => {
                self.blocks += 1;
                sequence[at].number = self.blocks;
                self.wishes.push(json!({"map": {id: sequence[at].id()}}));
            }
            2 | 3 => {
                let inside = sequence.drain(at..self.random.usize(at + 1..=sequence.len())).collect();
                sequence.insert(at, self.block(Shape::Subprocess, vec![inside]));
            }
            4 | 5 if shape == Shape::Subprocess => {
                let inside = sequence[at].branches.remove(0);
                sequence.splice(at..=at, inside);
            }
            4 | 5 if shape == Shape::Parallel && branches > 2 => {
                let removed = sequence[at].branches.remove(0);
                self.wishes.push(json!({"cancel": Json::from_iter(removed.iter().map(Block::id))}));
            }
            6 => {
                let (step, choice) = (self.step(), self.random.choice(["start", "done", "neither"]).unwrap());
                self.wishes.push(json!({choice: [step.id()]}));
                if shape != Shape::Parallel {
                    sequence[at] = self.block(Shape::Parallel, vec![vec![sequence[at].clone()]]);
                }
                sequence[at].branches.push(vec![step]);
            }
            7 => sequence[at].has_reminder ^= true,
            8 => {
                let other = self.random.usize(..sequence.len());
                sequence.swap(at, other);
            }
            _ => sequence.insert(at + usize::from(self.random.bool()), self.step()),
        }
    }
}

/// Ids do not show which subprocess an element is in, so they stay the same when that changes.
pub fn to_model(blocks: &[Block]) -> Json {
    let mut drawing = Drawing { paths: String::new(), settings: json!({}) };
    drawing.scope(blocks, 0, None);
    model(&drawing.paths, drawing.settings)
}

struct Drawing {
    paths: String,
    settings: Json,
}

impl Drawing {
    fn node(&mut self, id: String, parent: Option<&str>, settings: Json) -> String {
        self.settings[&id] = merged(settings, &json!({"parent": parent}));
        id
    }

    fn scope(&mut self, blocks: &[Block], number: usize, parent: Option<&str>) {
        let [start, end] = ["start", "end"].map(|name| self.node(format!("{name}{number}"), parent, json!({})));
        self.path(&format!("{start} -> "), blocks, &end, parent);
    }

    fn path(&mut self, from: &str, blocks: &[Block], to: &str, parent: Option<&str>) {
        let mut from = from.to_owned();
        for block in blocks {
            self.paths += &format!("{from}{};", block.id());
            from = format!("{} -> ", self.block(block, parent));
        }
        self.paths += &format!("{from}{to};");
    }

    /// Gives the node that the block is left by.
    fn block(&mut self, block: &Block, parent: Option<&str>) -> String {
        let settings = match block.shape {
            Shape::Timer => json!({"trigger": timer("duration", "PT1H")}),
            Shape::Subprocess => json!({"type": "subProcess"}),
            Shape::Loop => json!({"type": "subProcess", "multiInstance": {"count": "2"}}),
            _ => json!({}),
        };
        let (id, number) = (self.node(block.id(), parent, settings), block.number);
        if let Shape::Parallel | Shape::Choice = block.shape {
            let (name, conditions) = match block.shape {
                Shape::Choice => (format!("xor100{number}"), ["[x == true] ", "[default] "]),
                _ => (format!("join{number}"), ["", ""]),
            };
            let join = self.node(name, parent, json!({}));
            for (at, branch) in block.branches.iter().enumerate() {
                self.path(&format!("{id} -> {}", conditions[at.min(1)]), branch, &join, parent);
            }
            return join;
        }
        block.branches.iter().for_each(|inside| self.scope(inside, number, Some(&id)));
        if block.has_reminder && block.shape != Shape::Timer {
            let reminder = self.node(format!("remind{number}"), parent, beside(&id, timer("duration", "PT1H")));
            let end = self.node(format!("end100{number}"), parent, json!({}));
            self.paths += &format!("{reminder} -> {end};");
        }
        id
    }
}
