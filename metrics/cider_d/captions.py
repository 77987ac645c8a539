"""Small IDF corpora, so that the CIDEr demo can score one caption. Each line stands for one image.

A language model wrote them for the demo, and the images do not exist.
"""

ENGLISH_CAPTIONS = """\
A man is riding a bicycle down a narrow street.
A woman in a red coat is waiting at a bus stop.
Two children are playing with a ball in the park.
A brown dog is running on the beach.
A cat is sleeping on a chair by the window.
A group of people are sitting around a wooden table.
A boy is eating a slice of pizza in the kitchen.
A little girl is holding a yellow umbrella in the rain.
A train is standing at a crowded station.
A white boat is floating on a calm lake.
A man is cutting vegetables in a small kitchen.
A plate of rice and fish is on the table.
A woman is reading a book on a bench in the park.
Two horses are standing in a green field.
A red bus is driving over a stone bridge.
A young man is playing a guitar on the street.
A bird is sitting on the branch of a tree.
People are walking through a market at night.
A laptop and a cup of coffee are on a desk.
A surfer is riding a large wave in the sea.
An old man is feeding pigeons in a square.
A black dog is catching a ball in the grass.
A woman is hitting a ball with a tennis racket.
A plane is flying in a clear blue sky.
A child is building a castle of sand on the beach.
Three cows are lying under a tree.
A man in a blue shirt is talking on a phone.
A bowl of fruit is next to a vase of flowers.
A skier is going down a snowy mountain.
A girl is blowing out the candles on a cake.
Cars are parked in front of a tall building.
A baby is sleeping on a bed with a toy bear.
Two women are drinking tea at a table outside.
A boy is jumping into a swimming pool.
A clock tower stands above the roofs of a town.
A farmer is driving a tractor across a field.
A white cat is looking out of a window.
A man and a woman are walking along a river.
A bathroom with a white sink and a round mirror.
An elephant is walking through the tall grass.
Children are sitting at their desks in a classroom.
A cook is putting noodles in a large pot.
A motorcycle is parked on the side of the road.
A woman is taking a picture of the sunset.
A man is holding a fish on a small boat.
A living room with a grey sofa and a television.
A crowd is watching a baseball game in a stadium.
A girl is walking a small dog in the snow.
Colourful kites are flying over a hill.
A man is selling apples from the back of a truck.
"""

KOREAN_CAPTIONS = """\
한 남자가 좁은 골목에서 자전거를 타고 있다.
빨간 외투를 입은 여자가 정류장에서 버스를 기다리고 있다.
아이 두 명이 공원에서 공을 가지고 놀고 있다.
갈색 개가 해변에서 달리고 있다.
고양이가 창가의 의자 위에서 자고 있다.
사람들이 나무 탁자에 둘러앉아 있다.
소년이 부엌에서 피자를 먹고 있다.
어린 소녀가 빗속에서 노란 우산을 들고 있다.
붐비는 역에 기차가 서 있다.
잔잔한 호수 위에 하얀 배가 떠 있다.
한 남자가 작은 부엌에서 채소를 썰고 있다.
식탁 위에 밥과 생선이 놓여 있다.
여자가 공원 벤치에서 책을 읽고 있다.
말 두 마리가 푸른 들판에 서 있다.
빨간 버스가 돌다리를 건너고 있다.
젊은 남자가 거리에서 기타를 치고 있다.
새 한 마리가 나뭇가지에 앉아 있다.
사람들이 밤에 시장을 걷고 있다.
책상 위에 노트북과 커피 한 잔이 있다.
한 사람이 바다에서 큰 파도를 타고 있다.
할아버지가 광장에서 비둘기에게 먹이를 준다.
검은 개가 잔디밭에서 공을 물고 있다.
여자가 라켓으로 테니스 공을 치고 있다.
비행기가 맑은 하늘을 날고 있다.
아이가 해변에서 모래성을 쌓고 있다.
소 세 마리가 나무 아래에 누워 있다.
파란 셔츠를 입은 남자가 전화를 하고 있다.
꽃병 옆에 과일이 담긴 그릇이 있다.
한 사람이 스키를 타고 눈 덮인 산을 내려간다.
소녀가 케이크의 촛불을 끄고 있다.
높은 건물 앞에 자동차들이 세워져 있다.
아기가 곰 인형과 함께 침대에서 자고 있다.
여자 두 명이 야외 탁자에서 차를 마신다.
소년이 수영장으로 뛰어들고 있다.
마을의 지붕들 위로 시계탑이 솟아 있다.
농부가 밭에서 트랙터를 몰고 있다.
하얀 고양이가 창밖을 바라보고 있다.
남자와 여자가 강을 따라 걷고 있다.
하얀 세면대와 둥근 거울이 있는 욕실.
코끼리가 키 큰 풀 사이를 걸어간다.
아이들이 교실에서 책상 앞에 앉아 있다.
요리사가 큰 냄비에 국수를 넣고 있다.
길가에 오토바이 한 대가 세워져 있다.
여자가 노을 사진을 찍고 있다.
한 남자가 작은 배 위에서 물고기를 들고 있다.
회색 소파와 텔레비전이 있는 거실.
관중이 경기장에서 야구 경기를 보고 있다.
소녀가 눈 속에서 작은 개와 산책한다.
언덕 위로 알록달록한 연들이 날고 있다.
한 남자가 트럭에서 사과를 팔고 있다.
"""
